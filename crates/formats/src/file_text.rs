//! The decoded text of a file. The CLI and the page both decode by the WHATWG's rule: a byte-order
//! mark names the encoding, and the default is UTF-8.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// A file, or a part of one, that has been decoded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileText<'a> {
    /// Without a byte-order mark.
    pub text: Cow<'a, str>,
    /// Some bytes were no text in the encoding, and U+FFFD stands in their place.
    pub has_bad_bytes: bool,
}

impl FileText<'_> {
    /// Whether this piece of the text has lost something in the decoding.
    pub fn has_garbled(&self, piece: &str) -> bool {
        self.has_bad_bytes && piece.contains(char::REPLACEMENT_CHARACTER)
    }

    /// The number, from 1, of the first line that has lost something in the decoding.
    pub fn first_garbled_line(&self) -> Option<usize> {
        let index = lines(&self.text).position(|line| self.has_garbled(line))?;
        Some(index + 1)
    }
}

impl<'a> From<&'a str> for FileText<'a> {
    fn from(text: &'a str) -> Self {
        Self {
            text: text.into(),
            has_bad_bytes: false,
        }
    }
}

/// Splits a text into lines. Unlike `str::lines`, it also ends a line at a lone CR.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}
