//! The durations that get a histogram, with their names for Prometheus and for OTLP.

use firstink_analysis::{Metric, Vantage, View};
use firstink_core::{Field, Outcome};

/// The buckets reach this far each way because a completion is due in a tenth of a second, and a reasoning model
/// may think for minutes.
pub const SECONDS_BUCKETS: &[f64] = &[
    0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0, 7.5, 10.0, 15.0, 20.0,
    30.0, 45.0, 60.0, 90.0, 120.0, 150.0, 300.0, 600.0,
];

/// One kind of histogram.
pub struct Instrument {
    /// It is `firstink_NAME_seconds` to Prometheus, and `firstink.NAME` in OTLP unless the conventions name it.
    pub name: &'static str,
    /// What it measures.
    pub help: &'static str,
    /// The name of a client's figure in OpenTelemetry's GenAI conventions 1.41.
    pub gen_ai_client: Option<&'static str>,
    /// The name of a server's figure in those conventions.
    pub gen_ai_server: Option<&'static str>,
    /// Whether it holds the requests that failed.
    pub is_of_errors: bool,
    pub(super) ms: fn(View) -> Option<f64>,
}

const CLIENT_DURATION: &str = "gen_ai.client.operation.duration";
const SERVER_DURATION: &str = "gen_ai.server.request.duration";

pub const INSTRUMENTS: &[Instrument] = &[
    instrument("wait", "From the click to the first paint.", |view| {
        value_of(Field::WaitMs, view)
    }),
    instrument(
        "first_paint",
        "From the request to the first answer text on screen.",
        |view| value_of(Field::FirstPaintMs, view),
    ),
    instrument(
        "first_content",
        "From the request to the first answer text.",
        |view| value_of(Field::FirstContentMs, view),
    ),
    Instrument {
        gen_ai_server: Some("gen_ai.server.time_to_first_token"),
        ..instrument(
            "first_token",
            "From the request to the first token of any kind.",
            |view| {
                let self_reported = value_of(Field::ServerFirstTokenMs, view)
                    .filter(|_| Vantage::of(view.record()) == Vantage::Server);
                self_reported.or(value_of(Field::FirstTokenMs, view))
            },
        )
    },
    Instrument {
        gen_ai_client: Some("gen_ai.client.operation.time_to_first_chunk"),
        ..instrument(
            "first_chunk",
            "From the request to the first bytes of the body.",
            |view| value_of(Field::FirstChunkMs, view),
        )
    },
    instrument("longest_gap", "The longest pause in an answer.", |view| {
        value_of(Field::GapMaxMs, view)
    }),
    Instrument {
        gen_ai_server: Some("gen_ai.server.time_per_output_token"),
        ..instrument(
            "output_token",
            "An answer's mean time for each token after the first.",
            |view| {
                value_of(Field::TokensPerS, view)
                    .filter(|&rate| rate > 0.0)
                    .map(|rate| 1000.0 / rate)
            },
        )
    },
    Instrument {
        gen_ai_client: Some(CLIENT_DURATION),
        gen_ai_server: Some(SERVER_DURATION),
        ..instrument("duration", "The whole of a completed answer.", |view| {
            value_of(Field::TotalMs, view)
        })
    },
    Instrument {
        gen_ai_client: Some(CLIENT_DURATION),
        gen_ai_server: Some(SERVER_DURATION),
        is_of_errors: true,
        ..instrument(
            "error_duration",
            "The whole of a request that failed or broke off.",
            |view| {
                view.record()
                    .number(Field::TotalMs)
                    .filter(|_| matches!(view.outcome(), Outcome::Error | Outcome::Truncated))
            },
        )
    },
];

const fn instrument(
    name: &'static str,
    help: &'static str,
    ms: fn(View) -> Option<f64>,
) -> Instrument {
    Instrument {
        name,
        help,
        gen_ai_client: None,
        gen_ai_server: None,
        is_of_errors: false,
        ms,
    }
}

fn value_of(field: Field, view: View) -> Option<f64> {
    Metric::from_field(field).of(&view)
}
