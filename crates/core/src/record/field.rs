//! The one declaration of the record's fields. The SQL columns, the CSV header and the JSON come
//! from it, and tests hold the TypeScript type and the reference page to it.

/// What a field may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A whole number, zero or more.
    Count,
    /// A number, zero or more.
    Number,
    /// A number that may be negative.
    Signed,
    /// A short text.
    Text,
    /// A small map from text to text.
    Map,
    /// A list of [`Beat`](super::Beat)s.
    Rhythm,
    /// A list of [`Span`](super::Span)s.
    Spans,
}

impl Kind {
    /// Whether a field of this kind can hold this number.
    pub fn holds(self, number: f64) -> bool {
        /// Whole numbers up to here are exact in JavaScript and in SQL.
        const LARGEST: f64 = 9e15;
        match self {
            Self::Count => (0.0..=LARGEST).contains(&number) && number.trunc() == number,
            Self::Number => (0.0..=LARGEST).contains(&number),
            Self::Signed => number.abs() <= LARGEST,
            _ => false,
        }
    }
}

/// What a field is for. Code that treats several fields alike asks for their role, so a field's place
/// in the list decides only the order of columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Describes the record, and not the answer.
    Bookkeeping,
    /// An id that belongs to one record.
    RecordId,
    /// An id that the records of one request share.
    RequestId,
    /// A label of the request that only the app knows, such as its tenant. The kit, the edge,
    /// traces and imported files can all set it.
    AppLabel,
    /// Any other label of the request, such as its model.
    Label,
    /// A number that the request was made with. Reports can group by it.
    Setting,
    /// What one vantage point saw, as a word or a code. Reports can group by it.
    State,
    /// The time from the start of the request to the first event of some kind.
    Mark,
    /// A timing that depends on the whole stream, such as its longest gap.
    StreamTiming,
    /// Any other measurement at one vantage point.
    Figure,
    /// A number of tokens, as the provider counts them.
    TokenCount,
    /// A measurement that is the same at every vantage point, such as the server's queue time.
    RequestFigure,
    /// A map or a list.
    Collection,
}

macro_rules! fields {
    ($($variant:ident $name:literal $kind:ident $role:ident,)*) => {
        /// A field of the record. `docs/record.md` says what each one means.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Field {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Field {
            /// Every field, in the order of exports.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in JSON, SQL and CSV.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What the field may hold.
            pub fn kind(self) -> Kind {
                match self {
                    $(Self::$variant => Kind::$kind,)*
                }
            }

            /// What the field is for.
            pub fn role(self) -> Role {
                match self {
                    $(Self::$variant => Role::$role,)*
                }
            }
        }
    };
}

// Each line has a field's variant, its name, its kind and its role. A new field goes last, so that
// the columns of an export keep their places.
fields! {
    V "v" Count Bookkeeping,
    Id "id" Text RecordId,
    Time "time" Number Bookkeeping,
    Received "received" Number Bookkeeping,
    SampleRate "sample_rate" Number Bookkeeping,
    Vantage "vantage" Text State,
    Hop "hop" Text State,
    RequestId "request_id" Text RequestId,
    UpstreamId "upstream_id" Text RequestId,
    ResponseId "response_id" Text RequestId,
    TraceId "trace_id" Text RequestId,
    Dialect "dialect" Text State,
    Model "model" Text Label,
    Route "route" Text Label,
    Surface "surface" Text AppLabel,
    Tenant "tenant" Text AppLabel,
    Channel "channel" Text AppLabel,
    Variant "variant" Text AppLabel,
    Release "release" Text AppLabel,
    Region "region" Text AppLabel,
    Node "node" Text AppLabel,
    Tags "tags" Map Collection,
    Browser "browser" Text Label,
    Device "device" Text Label,
    Connection "connection" Text Label,
    Page "page" Text Label,
    TurnId "turn_id" Text RequestId,
    Step "step" Count State,
    ReasoningBudget "reasoning_budget" Count Setting,
    Experiment "experiment" Text Label,
    Phase "phase" Text Label,
    Concurrency "concurrency" Count Setting,
    TargetTokens "target_tokens" Count Setting,
    Outcome "outcome" Text State,
    Status "status" Count State,
    ErrorType "error_type" Text State,
    LeadMs "lead_ms" Number Figure,
    HeadersMs "headers_ms" Number Mark,
    FirstChunkMs "first_chunk_ms" Number Mark,
    FirstTokenMs "first_token_ms" Number Mark,
    FirstReasoningMs "first_reasoning_ms" Number Mark,
    FirstContentMs "first_content_ms" Number Mark,
    FirstToolMs "first_tool_ms" Number Mark,
    FirstFeedbackMs "first_feedback_ms" Signed Mark,
    FirstPaintMs "first_paint_ms" Number Mark,
    PaintMethod "paint_method" Text State,
    FirstReasoningPaintMs "first_reasoning_paint_ms" Number Mark,
    WaitMs "wait_ms" Number Mark,
    LastTokenMs "last_token_ms" Number StreamTiming,
    TotalMs "total_ms" Number StreamTiming,
    LastPaintMs "last_paint_ms" Number StreamTiming,
    Chunks "chunks" Count Figure,
    Events "events" Count Figure,
    GapP50Ms "gap_p50_ms" Number StreamTiming,
    GapP95Ms "gap_p95_ms" Number StreamTiming,
    GapMaxMs "gap_max_ms" Number StreamTiming,
    Stalls "stalls" Count StreamTiming,
    StalledMs "stalled_ms" Number StreamTiming,
    PaintGapMaxMs "paint_gap_max_ms" Number StreamTiming,
    FreezeMaxMs "freeze_max_ms" Number StreamTiming,
    BlockedMs "blocked_ms" Number StreamTiming,
    ReaderStarvedMs "reader_starved_ms" Number StreamTiming,
    PaintStarvedMs "paint_starved_ms" Number StreamTiming,
    TokensPerS "tokens_per_s" Number StreamTiming,
    Buffered "buffered" Text State,
    ShiftPx "shift_px" Number Figure,
    ContentChars "content_chars" Count Figure,
    ReasoningChars "reasoning_chars" Count Figure,
    InputTokens "input_tokens" Count TokenCount,
    CachedTokens "cached_tokens" Count TokenCount,
    OutputTokens "output_tokens" Count TokenCount,
    ReasoningTokens "reasoning_tokens" Count TokenCount,
    ServerFirstTokenMs "server_first_token_ms" Number RequestFigure,
    QueueMs "queue_ms" Number RequestFigure,
    TokenizeMs "tokenize_ms" Number RequestFigure,
    PrefillMs "prefill_ms" Number RequestFigure,
    KvReadyMs "kv_ready_ms" Number RequestFigure,
    FirstDecodeMs "first_decode_ms" Number RequestFigure,
    FlushMs "flush_ms" Number RequestFigure,
    Spans "spans" Spans Collection,
    Retries "retries" Count RequestFigure,
    Timeouts "timeouts" Count RequestFigure,
    PredictedMs "predicted_ms" Number RequestFigure,
    Rhythm "rhythm" Rhythm Collection,
    Missing "missing" Map Collection,
    FoundBy "found_by" Text Label,
    VisitId "visit_id" Text RequestId,
    SlowScript "slow_script" Text Label,
    SlowScriptMs "slow_script_ms" Number Figure,
    SpanId "span_id" Text RecordId,
    ParentSpanId "parent_span_id" Text RecordId,
    UnitBucket "unit_bucket" Count Bookkeeping,
}

impl Field {
    /// The field with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|field| field.name() == name)
    }

    /// The fields that have this role, in the order of [`Self::ALL`].
    ///
    /// ```
    /// use firstink_core::{Field, Role};
    ///
    /// assert!(Field::with_role(Role::AppLabel).any(|field| field.name() == "tenant"));
    /// ```
    pub fn with_role(role: Role) -> impl Iterator<Item = Self> {
        Self::ALL
            .iter()
            .copied()
            .filter(move |field| field.role() == role)
    }

    /// Whether the field describes the whole request, so that any of its records may give the value.
    pub fn is_of_request(self) -> bool {
        matches!(
            self.role(),
            Role::RequestId
                | Role::AppLabel
                | Role::Label
                | Role::Setting
                | Role::TokenCount
                | Role::RequestFigure
        )
    }

    /// Whether the field holds a number.
    pub fn is_numeric(self) -> bool {
        matches!(self.kind(), Kind::Count | Kind::Number | Kind::Signed)
    }
}
