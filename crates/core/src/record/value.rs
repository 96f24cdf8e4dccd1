//! What the fields of a record hold.

/// The value of one field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Always finite.
    Number(f64),
    /// A label or an id.
    Text(String),
    /// `tags` and `missing`.
    Map(Vec<(String, String)>),
    /// `rhythm`.
    Rhythm(Vec<Beat>),
    /// `spans`.
    Spans(Vec<Span>),
}

/// One entry of `rhythm`: a run of reads, without their text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Beat {
    /// Silence before the first read. For the first entry, the time from the start of the request.
    pub gap_ms: f64,
    /// Characters of reasoning that the reads carried.
    pub reasoning_chars: u32,
    /// Characters of answer text that the reads carried.
    pub content_chars: u32,
    /// How many reads the entry stands for.
    pub reads: u32,
    /// From the first of those reads to the last.
    pub span_ms: f64,
}

impl Beat {
    /// The entry as it is written in a record.
    pub fn to_array(self) -> [f64; 5] {
        [
            self.gap_ms,
            self.reasoning_chars.into(),
            self.content_chars.into(),
            self.reads.into(),
            self.span_ms,
        ]
    }
}

/// One stage of a server's work, or one span of a trace. They may overlap.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Span {
    /// What the server was doing.
    pub name: String,
    /// When the stage started, from the start of the request.
    pub start_ms: f64,
    /// When the stage ended, from the start of the request.
    pub end_ms: f64,
    /// Which of several parallel branches the stage belongs to.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Option::is_none")
    )]
    pub branch: Option<String>,
    /// Its id in a trace.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Option::is_none")
    )]
    pub id: Option<String>,
    /// Its parent's id in a trace.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Option::is_none")
    )]
    pub parent: Option<String>,
    /// What the span stands for. It is `None` for work that is of none of these kinds.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Option::is_none")
    )]
    pub kind: Option<SpanKind>,
    /// The stage ended with an error.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "std::ops::Not::not")
    )]
    pub failed: bool,
    /// For a model call, from its start to its first chunk.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Option::is_none")
    )]
    pub first_chunk_ms: Option<f64>,
}

/// What a span of a trace stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum SpanKind {
    /// A service handles a request.
    Server,
    /// An HTTP request to another service.
    Client,
    /// A call to a model.
    Call,
    /// A tool that a model has asked for.
    Tool,
}

/// How an answer ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The dialect's end was reached.
    Completed,
    /// The request failed, or the stream reported an error.
    Error,
    /// The stream closed before the dialect's end.
    Truncated,
    /// The app cancelled before the dialect's end.
    Aborted,
    /// The page went away, or was hidden and not heard from again.
    Abandoned,
}

impl Outcome {
    /// Every outcome.
    pub const ALL: &[Self] = &[
        Self::Completed,
        Self::Error,
        Self::Truncated,
        Self::Aborted,
        Self::Abandoned,
    ];

    /// The word in a record.
    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Error => "error",
            Self::Truncated => "truncated",
            Self::Aborted => "aborted",
            Self::Abandoned => "abandoned",
        }
    }

    /// The outcome with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|outcome| outcome.name() == name)
    }
}
