//! A line of nginx's JSON access log. Its keys are nginx's own variable names, or short forms of them.

use firstink_analysis::parse_timestamp;
use firstink_core::{Field, Outcome, Record, Traceparent, route_label};
use serde_json::Value;

use super::dates::date_parts;

/// nginx logs this when the client left before any response.
const CLIENT_LEFT: f64 = 499.0;

/// Other programs' JSON has a `total` or a `request_time` too, so a line needs a second key of nginx's.
const TYPICAL_KEYS: &[&str] = &[
    "msec",
    "time_iso8601",
    "time_local",
    "remote_addr",
    "request",
    "request_uri",
    "uri",
    "request_completion",
    "upstream_header_time",
    "upstream_response_time",
    "rid",
];

/// Whether nginx has written this line. Only our own records have a `vantage`.
pub fn is_log_line(json: &Value) -> bool {
    let line = Line(json);
    let has = |names| line.key(names).is_some();
    let has_status = || matches!(line.numbers(&["status"]).as_deref(), Ok([100.0..600.0]));
    let has_long_keys = has(&["request_time"]) && (has(TYPICAL_KEYS) || has_status());
    let has_short_keys = has(&["total"]) && has_status() && (has(TYPICAL_KEYS) || has(&["end"]));
    (has_long_keys || has_short_keys) && !has(&["vantage"])
}

pub fn read(json: &Value) -> Result<Record, String> {
    Line(json).record()
}

struct Line<'a>(&'a Value);

impl Line<'_> {
    fn record(&self) -> Result<Record, String> {
        let mut record = Record::default();
        let total_s = self.numbers(&["request_time", "total"])?.first().copied();
        let total_ms = total_s.map(|seconds| seconds * 1000.0);
        // Each upstream that was tried has an entry. The headers came from the last one, after the
        // others had failed.
        let tries_s = self.numbers(&["upstream_response_time", "response"])?;
        let failed_s: f64 = tries_s.iter().rev().skip(1).sum();
        let header_s = self.numbers(&["upstream_header_time", "header"])?.pop();
        let status = self.numbers(&["status"])?.pop();

        record.measure(Field::TotalMs, total_ms);
        record.measure(
            Field::HeadersMs,
            header_s.map(|seconds| (failed_s + seconds) * 1000.0),
        );
        if let Some(end_ms) = self.end_ms()? {
            record.measure(Field::Time, Some(end_ms - total_ms.unwrap_or(0.0)));
        }
        if let Some(time) = record.number(Field::Time) {
            firstink_core::Value::from_json(Field::Time, &time.into())
                .map_err(|_| "its time lies in 1970; `msec` must be a Unix time in seconds")?;
        }
        record.measure(Field::Status, status);
        if tries_s.len() > 1 {
            record.set_number(Field::Retries, (tries_s.len() - 1) as f64);
        }
        record.set_text(Field::Outcome, self.outcome(status).name());
        self.write_ids_to(&mut record);
        self.write_labels_to(&mut record);
        Ok(record)
    }

    fn outcome(&self, status: Option<f64>) -> Outcome {
        // nginx leaves this value empty if the response was cut off.
        const COMPLETION: &[&str] = &["request_completion", "done"];
        let is_cut = self.key(COMPLETION).is_some() && self.text(COMPLETION).is_none();
        match status {
            Some(CLIENT_LEFT) => Outcome::Aborted,
            Some(400.0..) => Outcome::Error,
            _ if is_cut => Outcome::Aborted,
            _ => Outcome::Completed,
        }
    }

    fn write_ids_to(&self, record: &mut Record) {
        let request_id = self.text(&[
            "rid",
            "http_x_request_id",
            "x_request_id",
            "request_id",
            "req_id",
        ]);
        if let Some(id) = &request_id {
            record.set_text(Field::RequestId, id);
        }
        let upstream_id = self.text(&["upstream_http_x_request_id", "sent_http_x_request_id"]);
        if upstream_id != request_id
            && let Some(id) = &upstream_id
        {
            record.set_text(Field::UpstreamId, id);
        }
        let header = self
            .text(&["http_traceparent", "traceparent"])
            .unwrap_or_default();
        if let Some(parent) = Traceparent::parse(&header) {
            record.set_text(Field::TraceId, parent.trace_id);
        } else if let Some(id) = self.text(&["otel_trace_id", "trace_id"]) {
            record.set_text(Field::TraceId, &id);
        }
    }

    fn write_labels_to(&self, record: &mut Record) {
        record.set_text(Field::Vantage, "server");
        record.set_text(
            Field::Hop,
            self.text(&["hop"]).as_deref().unwrap_or("nginx"),
        );
        record.set_text(Field::Node, &self.text(&["hostname"]).unwrap_or_default());
        // `request` is a whole request line, such as `POST /chat HTTP/1.1`.
        let target = self
            .text(&["uri", "request_uri", "request"])
            .unwrap_or_default();
        let path = target.split(' ').find(|part| part.starts_with('/'));
        record.set_text(Field::Route, &route_label(path.unwrap_or_default()));
    }

    /// The first of these keys that the line has, even without a value.
    fn key(&self, names: &[&'static str]) -> Option<&'static str> {
        names
            .iter()
            .copied()
            .find(|name| self.0.get(name).is_some())
    }

    /// The value of the first of these keys that has one.
    fn text(&self, names: &[&str]) -> Option<String> {
        for name in names {
            let text = match self.0.get(name) {
                Some(Value::String(text)) => text.trim().to_owned(),
                Some(Value::Number(number)) => number.to_string(),
                _ => continue,
            };
            if !is_absent(&text) {
                return Some(text);
            }
        }
        None
    }

    /// The numbers in a value. If nginx tried several upstreams, it joins theirs with `, ` or ` : `.
    fn numbers(&self, names: &[&'static str]) -> Result<Vec<f64>, String> {
        let text = self.text(names).unwrap_or_default();
        let parts = text
            .split(", ")
            .flat_map(|part| part.split(" : "))
            .filter(|part| !is_absent(part));
        let mut numbers = Vec::new();
        for part in parts {
            match part.parse() {
                Ok(number @ 0.0..1e11) => numbers.push(number),
                _ => {
                    let key = self.key(names).unwrap_or_default();
                    return Err(format!("`{key}` must be a number as nginx writes it"));
                }
            }
        }
        Ok(numbers)
    }

    /// The line's time in Unix ms. That is the end of the request, since nginx writes the line then.
    fn end_ms(&self) -> Result<Option<f64>, String> {
        if let Some(seconds) = self.numbers(&["msec", "end"])?.pop() {
            return Ok(Some(seconds * 1000.0));
        }
        let Some(text) = self.text(&[
            "time_iso8601",
            "time_local",
            "time",
            "timestamp",
            "@timestamp",
        ]) else {
            return Ok(None);
        };
        Ok(parse_timestamp(&text).or_else(|| local_time(&text)))
    }
}

/// nginx writes "-" or nothing for a value that it does not have.
fn is_absent(text: &str) -> bool {
    matches!(text, "" | "-")
}

/// Reads `$time_local`, such as `31/Jan/2026:09:00:00 +0100`.
fn local_time(text: &str) -> Option<f64> {
    let (date, time) = text.split_once(':')?;
    let [day, month, year] = date_parts(date)?;
    let iso = format!("{year:04}-{month:02}-{day:02}T{}", time.replace(' ', ""));
    parse_timestamp(&iso)
}
