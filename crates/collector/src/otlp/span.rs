//! What we need of a span, whichever way it was encoded. It lives only while its export is read.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use serde_json::Value;

use crate::error::ApiError;

/// Each value is a text or a number. Of a list, only the first item is kept.
pub type Attributes = HashMap<String, Value>;

/// The longest word of a sender's that is stored or logged, such as a type of error.
const MAX_CODE_BYTES: usize = 64;

pub struct Span {
    /// In lower-case hex.
    pub trace_id: String,
    pub id: String,
    pub parent_id: String,
    pub name: String,
    pub is_server: bool,
    pub has_failed: bool,
    pub start_ns: u64,
    pub end_ns: u64,
    pub attributes: Attributes,
    pub resource: Arc<Attributes>,
    /// The name of the instrumentation.
    pub scope: Arc<str>,
    pub events: Vec<Event>,
    pub has_dropped_events: bool,
}

pub struct Event {
    pub name: String,
    pub time_ns: u64,
}

impl Span {
    /// Fails with the reason if the span cannot be used.
    pub fn check(&self) -> Result<(), String> {
        if !is_id(&self.trace_id, 32) || !is_id(&self.id, 16) {
            return Err("a span needs a trace id of 32 hex digits and a span id of 16".into());
        }
        if self.start_ns == 0 || self.end_ns < self.start_ns {
            return Err("a span needs a start, and an end that is not before it".into());
        }
        if (1e9..1e10).contains(&self.start_ms()) {
            return Err("a span's times must be in nanoseconds, not in microseconds".into());
        }
        Ok(())
    }

    pub fn parent(&self) -> Option<&str> {
        Some(&self.parent_id[..]).filter(|id| is_id(id, 16))
    }

    /// In Unix ms.
    pub fn start_ms(&self) -> f64 {
        self.start_ns as f64 / 1e6
    }

    pub fn duration_ms(&self) -> f64 {
        self.end_ns.saturating_sub(self.start_ns) as f64 / 1e6
    }

    pub fn operation(&self) -> Option<&str> {
        self.attributes.get("gen_ai.operation.name")?.as_str()
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.attributes.contains_key(*name))
    }

    pub fn has_prefix(&self, prefix: &str) -> bool {
        self.attributes.keys().any(|name| name.starts_with(prefix))
    }

    /// Whether an attribute is this word, in any case.
    pub fn attribute_is(&self, name: &str, word: &str) -> bool {
        self.text(&[name])
            .is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    /// Returns the first of these attributes that the span or its resource has.
    pub fn text(&self, names: &[&str]) -> Option<&str> {
        self.value(names)?.as_str()
    }

    pub fn number(&self, names: &[&str]) -> Option<f64> {
        let value = self.value(names)?;
        value.as_f64().or_else(|| value.as_str()?.parse().ok())
    }

    /// An attribute that holds JSON as text.
    pub fn json(&self, name: &str) -> Value {
        let text = self.text(&[name]).unwrap_or_default();
        serde_json::from_str(text).unwrap_or_default()
    }

    fn value(&self, names: &[&str]) -> Option<&Value> {
        let find = |name: &&str| self.attributes.get(*name).or(self.resource.get(*name));
        names.iter().find_map(find)
    }
}

fn is_id(id: &str, digits: usize) -> bool {
    id.len() == digits && id.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// Whether a text is an identifier, such as `openai.RateLimitError`, and not a message that could quote a prompt.
pub fn is_code(text: &str) -> bool {
    let is_of_a_code = |character: char| character.is_alphanumeric() || "_-.:".contains(character);
    text.len() <= MAX_CODE_BYTES && text.chars().all(is_of_a_code)
}

pub fn not_otlp(cause: impl Display) -> ApiError {
    ApiError::bad_request(format!("the body is not an OTLP trace export: {cause}"))
}
