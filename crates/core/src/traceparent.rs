//! The `traceparent` header of the W3C's Trace Context. `traceresponse` has the same form.

use std::ops::Range;

// The header is `VERSION-TRACE_ID-SPAN_ID-FLAGS`, and each part has a fixed width.
const TRACE_ID: Range<usize> = 3..35;
const SPAN_ID: Range<usize> = 36..52;
const LAST_DIGIT_OF_FLAGS: usize = 54;

const SAMPLED_FLAG: u32 = 1;

/// A trace, and one span of it.
///
/// ```
/// use firstink_core::Traceparent;
///
/// let header = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
/// let parsed = Traceparent::parse(header).unwrap();
/// assert_eq!((parsed.span_id, parsed.is_sampled), ("00f067aa0ba902b7", true));
/// assert!(Traceparent::parse("00-a secret-1-01").is_none());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traceparent<'a> {
    /// 32 hex digits.
    pub trace_id: &'a str,
    /// 16 hex digits.
    pub span_id: &'a str,
    /// The trace is being recorded.
    pub is_sampled: bool,
}

impl<'a> Traceparent<'a> {
    /// Returns `None` for a header that is absent or malformed.
    pub fn parse(header: &'a str) -> Option<Self> {
        let header = header.trim_ascii();
        let is_id = |id: &&str| {
            id.bytes().all(|digit| digit.is_ascii_hexdigit())
                && id.bytes().any(|digit| digit != b'0')
        };
        let last_digit = *header.as_bytes().get(LAST_DIGIT_OF_FLAGS)?;
        let flags = char::from(last_digit).to_digit(16)?;
        Some(Self {
            trace_id: header.get(TRACE_ID).filter(is_id)?,
            span_id: header.get(SPAN_ID).filter(is_id)?,
            is_sampled: flags & SAMPLED_FLAG != 0,
        })
    }
}
