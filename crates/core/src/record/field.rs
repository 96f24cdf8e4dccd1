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

macro_rules! fields {
    ($($variant:ident $name:literal $kind:ident,)*) => {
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
                // One string and its offsets: a table of slices costs the kit 400 bytes more.
                const NAMES: &str = concat!($($name),*);
                const STARTS: [u16; Field::ALL.len() + 1] = running_totals(&[$($name.len()),*]);
                let (start, end) = (STARTS[self as usize], STARTS[self as usize + 1]);
                NAMES.get(start.into()..end.into()).unwrap_or_default()
            }

            /// What the field may hold.
            pub fn kind(self) -> Kind {
                [$(Kind::$kind),*][self as usize]
            }
        }
    };
}

const fn running_totals<const N: usize>(lengths: &[usize]) -> [u16; N] {
    let mut totals = [0; N];
    let mut index = 1;
    while index < N {
        totals[index] = totals[index - 1] + lengths[index - 1] as u16;
        index += 1;
    }
    totals
}

fields! {
    V "v" Count,
    Id "id" Text,
    Time "time" Number,
    Received "received" Number,
    SampleRate "sample_rate" Number,
    Vantage "vantage" Text,
    Hop "hop" Text,
    RequestId "request_id" Text,
    UpstreamId "upstream_id" Text,
    ResponseId "response_id" Text,
    TraceId "trace_id" Text,
    Dialect "dialect" Text,
    Model "model" Text,
    Route "route" Text,
    Surface "surface" Text,
    Tenant "tenant" Text,
    Channel "channel" Text,
    Variant "variant" Text,
    Release "release" Text,
    Region "region" Text,
    Node "node" Text,
    Tags "tags" Map,
    Browser "browser" Text,
    Device "device" Text,
    Connection "connection" Text,
    Page "page" Text,
    TurnId "turn_id" Text,
    Step "step" Count,
    ReasoningBudget "reasoning_budget" Count,
    Experiment "experiment" Text,
    Phase "phase" Text,
    Concurrency "concurrency" Count,
    TargetTokens "target_tokens" Count,
    Outcome "outcome" Text,
    Status "status" Count,
    ErrorType "error_type" Text,
    LeadMs "lead_ms" Number,
    HeadersMs "headers_ms" Number,
    FirstChunkMs "first_chunk_ms" Number,
    FirstTokenMs "first_token_ms" Number,
    FirstReasoningMs "first_reasoning_ms" Number,
    FirstContentMs "first_content_ms" Number,
    FirstToolMs "first_tool_ms" Number,
    FirstFeedbackMs "first_feedback_ms" Signed,
    FirstPaintMs "first_paint_ms" Number,
    PaintMethod "paint_method" Text,
    FirstReasoningPaintMs "first_reasoning_paint_ms" Number,
    WaitMs "wait_ms" Number,
    LastTokenMs "last_token_ms" Number,
    TotalMs "total_ms" Number,
    LastPaintMs "last_paint_ms" Number,
    Chunks "chunks" Count,
    Events "events" Count,
    GapP50Ms "gap_p50_ms" Number,
    GapP95Ms "gap_p95_ms" Number,
    GapMaxMs "gap_max_ms" Number,
    Stalls "stalls" Count,
    StalledMs "stalled_ms" Number,
    PaintGapMaxMs "paint_gap_max_ms" Number,
    FreezeMaxMs "freeze_max_ms" Number,
    BlockedMs "blocked_ms" Number,
    ReaderStarvedMs "reader_starved_ms" Number,
    PaintStarvedMs "paint_starved_ms" Number,
    TokensPerS "tokens_per_s" Number,
    Buffered "buffered" Text,
    ShiftPx "shift_px" Number,
    ContentChars "content_chars" Count,
    ReasoningChars "reasoning_chars" Count,
    InputTokens "input_tokens" Count,
    CachedTokens "cached_tokens" Count,
    OutputTokens "output_tokens" Count,
    ReasoningTokens "reasoning_tokens" Count,
    ServerFirstTokenMs "server_first_token_ms" Number,
    QueueMs "queue_ms" Number,
    TokenizeMs "tokenize_ms" Number,
    PrefillMs "prefill_ms" Number,
    KvReadyMs "kv_ready_ms" Number,
    FirstDecodeMs "first_decode_ms" Number,
    FlushMs "flush_ms" Number,
    Spans "spans" Spans,
    Retries "retries" Count,
    Timeouts "timeouts" Count,
    PredictedMs "predicted_ms" Number,
    Rhythm "rhythm" Rhythm,
    Missing "missing" Map,
    FoundBy "found_by" Text,
    VisitId "visit_id" Text,
    SlowScript "slow_script" Text,
    SlowScriptMs "slow_script_ms" Number,
    SpanId "span_id" Text,
    ParentSpanId "parent_span_id" Text,
}

impl Field {
    /// The field with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|field| field.name() == name)
    }

    /// Whether the field holds a number.
    pub fn is_numeric(self) -> bool {
        matches!(self.kind(), Kind::Count | Kind::Number | Kind::Signed)
    }
}
