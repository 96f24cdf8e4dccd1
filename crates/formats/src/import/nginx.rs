//! A line of nginx's JSON access log. Its keys are nginx's own variable names, or short forms of them.

use firstink_analysis::parse_timestamp;
use firstink_core::{Field, Outcome, Record, Traceparent, route_label};
use serde_json::Value;

use super::spelling::date_parts;

/// nginx logs this when the client left before any response.
const CLIENT_LEFT: f64 = 499.0;

/// Other programs' JSON has a `total` or a `request_time` too, so a line needs a second key of nginx's.
const SIGNS: &[&str] = &[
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

pub fn has_written(json: &Value) -> bool {
    let line = Line(json);
    let has = |names| line.key(names).is_some();
    let has_status = || matches!(line.numbers(&["status"]).as_deref(), Ok([100.0..600.0]));
    let has_long_keys = has(&["request_time"]) && (has(SIGNS) || has_status());
    let has_short_keys = has(&["total"]) && has_status() && (has(SIGNS) || has(&["end"]));
    (has_long_keys || has_short_keys) && !has(&["vantage"])
}

pub fn read(json: &Value) -> Result<Record, String> {
    Line(json).record()
}

struct Line<'a>(&'a Value);

impl Line<'_> {
    fn record(&self) -> Result<Record, String> {
        let mut record = Record::default();
        let total_ms = self
            .numbers(&["request_time", "total"])?
            .first()
            .map(|seconds| seconds * 1000.0);
        // Each upstream that was tried has an entry. The headers came from the last, after the others had failed.
        let tries = self.numbers(&["upstream_response_time", "response"])?;
        let failed_s: f64 = tries.iter().rev().skip(1).sum();
        let header_s = self.numbers(&["upstream_header_time", "header"])?.pop();
        let status = self.numbers(&["status"])?.pop();
        record.set_text(Field::Vantage, "server");
        record.set_text(
            Field::Hop,
            &self.text(&["hop"]).unwrap_or_else(|| "nginx".into()),
        );
        record.measure(Field::TotalMs, total_ms);
        record.measure(
            Field::HeadersMs,
            header_s.map(|seconds| (failed_s + seconds) * 1000.0),
        );
        record.measure(
            Field::Time,
            self.end_ms()?
                .map(|end_ms| end_ms - total_ms.unwrap_or(0.0)),
        );
        if let Some(time) = record.number(Field::Time) {
            firstink_core::Value::from_json(Field::Time, &time.into())
                .map_err(|_| "its time lies in 1970; `msec` must be a Unix time in seconds")?;
        }
        record.measure(Field::Status, status);
        record.measure(
            Field::Retries,
            (tries.len() > 1).then_some(tries.len() as f64 - 1.0),
        );
        let is_cut = self.key(&["request_completion", "done"]).is_some()
            && self.text(&["request_completion", "done"]).is_none();
        let outcome = match status {
            Some(CLIENT_LEFT) => Outcome::Aborted,
            Some(400.0..) => Outcome::Error,
            _ if is_cut => Outcome::Aborted,
            _ => Outcome::Completed,
        };
        record.set_text(Field::Outcome, outcome.name());

        let id = self.text(&[
            "rid",
            "http_x_request_id",
            "x_request_id",
            "request_id",
            "req_id",
        ]);
        record.set_text(Field::RequestId, id.as_deref().unwrap_or_default());
        let replied = self
            .text(&["upstream_http_x_request_id", "sent_http_x_request_id"])
            .filter(|theirs| Some(theirs) != id.as_ref());
        record.set_text(Field::UpstreamId, &replied.unwrap_or_default());
        let header = self
            .text(&["http_traceparent", "traceparent"])
            .unwrap_or_default();
        let trace = Traceparent::parse(&header).map(|parent| parent.trace_id.to_owned());
        let trace = trace.or(self.text(&["otel_trace_id", "trace_id"]));
        record.set_text(Field::TraceId, &trace.unwrap_or_default());
        let target = self
            .text(&["uri", "request_uri", "request"])
            .unwrap_or_default();
        record.set_text(
            Field::Route,
            &route_label(
                target
                    .split(' ')
                    .find(|part| part.starts_with('/'))
                    .unwrap_or_default(),
            ),
        );
        record.set_text(Field::Node, &self.text(&["hostname"]).unwrap_or_default());
        Ok(record)
    }

    fn key(&self, names: &[&'static str]) -> Option<&'static str> {
        names
            .iter()
            .copied()
            .find(|name| self.0.get(name).is_some())
    }

    /// The first of these that has a value. nginx writes "-" or nothing for none.
    fn text(&self, names: &[&str]) -> Option<String> {
        let text = |json: &Value| {
            json.as_str()
                .map(|text| text.trim().to_owned())
                .or(json.as_number().map(ToString::to_string))
        };
        names
            .iter()
            .filter_map(|name| text(self.0.get(name)?))
            .find(|text| !matches!(&text[..], "" | "-"))
    }

    fn numbers(&self, names: &[&'static str]) -> Result<Vec<f64>, String> {
        let text = self.text(names).unwrap_or_default();
        let parts = text
            .split(", ")
            .flat_map(|part| part.split(" : "))
            .filter(|part| !matches!(*part, "" | "-"));
        let number = |part: &str| {
            part.parse()
                .ok()
                .filter(|number: &f64| (0.0..1e11).contains(number))
        };
        let fault = || {
            format!(
                "`{}` must be a number as nginx writes it",
                self.key(names).unwrap_or_default()
            )
        };
        parts.map(|part| number(part).ok_or_else(fault)).collect()
    }

    /// nginx writes a line when the request ends.
    fn end_ms(&self) -> Result<Option<f64>, String> {
        let exact = self
            .numbers(&["msec", "end"])?
            .pop()
            .map(|seconds| seconds * 1000.0);
        let moment = |text: String| parse_timestamp(&text).or_else(|| local_time(&text));
        Ok(exact.or_else(|| {
            moment(self.text(&[
                "time_iso8601",
                "time_local",
                "time",
                "timestamp",
                "@timestamp",
            ])?)
        }))
    }
}

/// Reads `$time_local`, such as `31/Jan/2026:09:00:00 +0100`.
fn local_time(text: &str) -> Option<f64> {
    let (date, time) = text.split_once(':')?;
    let [day, month, year] = date_parts(date)?;
    let iso = format!("{year:04}-{month:02}-{day:02}T{}", time.replace(' ', ""));
    parse_timestamp(&iso)
}
