//! Why a file or a row cannot be imported. The cause is kept apart from the advice, because what a
//! person can do about it depends on whether they use the CLI or a page.

use std::fmt;

/// What is wrong with a file or a row. It is displayed without advice on options.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// The file has no known column or key that holds a duration.
    #[error("it fits no format that firstink reads")]
    UnknownFormat,
    /// The row has nothing that was measured.
    #[error("it has no duration or outcome under a name that firstink knows")]
    NoMeasurement,
    /// A mapping names a column that the sheet lacks.
    #[error("it has no column {0:?}")]
    MappedColumnAbsent(String),
    /// A mapping names a key that the JSON lacks.
    #[error("it has no key {0:?}")]
    MappedKeyAbsent(String),
    /// The file seems to be UTF-16 without a byte-order mark.
    #[error("line 1 holds zero bytes, as UTF-16 does")]
    ZeroBytes,
    /// The file is in gzip's format.
    #[error("it is compressed")]
    Compressed,
    /// Any other cause, in words that are the same in every interface.
    #[error("{0}")]
    Other(String),
}

impl From<String> for Cause {
    fn from(words: String) -> Self {
        Self::Other(words)
    }
}

/// Where a person reads an error. That decides which options the advice can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    /// The CLI has `--map` and `--encoding`.
    CommandLine,
    /// A page has a column map, and no way to name an encoding.
    Page,
}

impl Interface {
    fn column_map(self) -> &'static str {
        match self {
            Self::CommandLine => "--map",
            Self::Page => "the column map",
        }
    }

    fn unpacking_advice(self) -> &'static str {
        match self {
            Self::CommandLine => "unpack it, or pipe it in with zcat and name - as the file",
            Self::Page => "unpack it first",
        }
    }

    fn encoding_advice(self, likely_encoding: &str) -> String {
        match self {
            Self::CommandLine => format!(
                "Save the file as UTF-8, or name its encoding, as in --encoding {likely_encoding}"
            ),
            Self::Page => "Save the file as UTF-8".into(),
        }
    }
}

/// A sign that the file was decoded with the wrong encoding, which may be behind the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BadBytes {
    /// The first of them are in this line.
    InLine(usize),
    Somewhere,
}

/// Why a file or a row cannot be imported. It is displayed with the advice for the CLI.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportError {
    /// What is wrong.
    pub cause: Cause,
    pub(super) bad_bytes: Option<BadBytes>,
}

impl ImportError {
    /// The cause, followed by what a person can do about it in this interface.
    pub fn message(&self, interface: Interface) -> String {
        let cause = &self.cause;
        let map = interface.column_map();
        let mut message = match cause {
            Cause::UnknownFormat => format!(
                "{cause}. Name the column or key that holds a duration with {map} first_token_ms=COLUMN"
            ),
            Cause::NoMeasurement => format!("{cause}; {map} can name one"),
            Cause::MappedColumnAbsent(_) | Cause::MappedKeyAbsent(_) => {
                format!("{cause}, which {map} names")
            }
            Cause::ZeroBytes => format!("{cause}. {}", interface.encoding_advice("utf-16le")),
            Cause::Compressed => format!("{cause}; {}", interface.unpacking_advice()),
            Cause::Other(words) => words.clone(),
        };
        if let Some(BadBytes::InLine(line)) = self.bad_bytes {
            message += &format!(". Line {line} is garbled");
        }
        if self.bad_bytes.is_some() {
            message += &format!(". {}", interface.encoding_advice("windows-1252"));
        }
        message
    }
}

impl From<Cause> for ImportError {
    fn from(cause: Cause) -> Self {
        Self {
            cause,
            bad_bytes: None,
        }
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message(Interface::CommandLine))
    }
}

impl std::error::Error for ImportError {}
