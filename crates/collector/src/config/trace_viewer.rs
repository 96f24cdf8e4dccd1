//! Links from a request into the team's own trace viewer.

use firstink_analysis::Request;
use firstink_core::Field;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

const IDS: [(&str, Field); 2] = [
    ("{trace_id}", Field::TraceId),
    ("{request_id}", Field::RequestId),
];

/// Some viewers search only within a period. That period gets this margin on each side, because clocks differ.
const MARGIN_MS: f64 = 15.0 * 60_000.0;

/// A URL with placeholders, such as `https://jaeger.example.com/trace/{trace_id}`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct TraceViewer(String);

impl TryFrom<String> for TraceViewer {
    type Error = String;

    fn try_from(template: String) -> Result<Self, String> {
        let is_web_address = template.starts_with("https://") || template.starts_with("http://");
        if is_web_address && IDS.iter().any(|(name, _)| template.contains(name)) {
            return Ok(Self(template));
        }
        Err("a viewer's URL starts with https:// or http://, and has {trace_id} or {request_id} in it".into())
    }
}

impl TraceViewer {
    /// Returns `None` if the request lacks something that the template asks for.
    pub fn url_for(&self, request: &Request) -> Option<String> {
        let mut url = self.0.clone();
        for (name, field) in IDS {
            if self.0.contains(name) {
                let id = utf8_percent_encode(request.label(field)?, NON_ALPHANUMERIC);
                url = url.replace(name, &id.to_string());
            }
        }
        for (name, shift_ms) in [("{from_ms}", -MARGIN_MS), ("{to_ms}", MARGIN_MS)] {
            if self.0.contains(name) {
                url = url.replace(name, &format!("{:.0}", request.start_ms()? + shift_ms));
            }
        }
        Some(url)
    }
}
