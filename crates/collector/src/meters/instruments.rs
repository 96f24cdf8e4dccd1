//! The durations that get a histogram, with their names for Prometheus and for OTLP.

use firstink_analysis::{Metric, Vantage, View};
use firstink_core::{Field, Outcome};

/// A completion is due in a tenth of a second, and a reasoning model may think for minutes.
pub const SECONDS: &[f64] = &[
    0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0, 7.5, 10.0, 15.0, 20.0,
    30.0, 45.0, 60.0, 90.0, 120.0, 150.0, 300.0, 600.0,
];

/// One kind of histogram.
pub struct Instrument {
    /// It is `firstink_NAME_seconds` to Prometheus, and `firstink.NAME` in OTLP unless the conventions name it.
    pub name: &'static str,
    /// What it measures.
    pub help: &'static str,
    /// The name in OpenTelemetry's GenAI conventions 1.41, of a client's figure and of a server's.
    pub gen_ai: [Option<&'static str>; 2],
    /// Whether it holds the requests that failed.
    pub is_of_errors: bool,
    pub(super) ms: fn(View) -> Option<f64>,
}

const DURATION: [Option<&str>; 2] = [
    Some("gen_ai.client.operation.duration"),
    Some("gen_ai.server.request.duration"),
];

/// All of them.
pub const INSTRUMENTS: &[Instrument] = &[
    own("wait", "From the click to the first paint.", |view| {
        of(Field::WaitMs, view)
    }),
    own(
        "first_paint",
        "From the request to the first answer text on screen.",
        |view| of(Field::FirstPaintMs, view),
    ),
    own(
        "first_content",
        "From the request to the first answer text.",
        |view| of(Field::FirstContentMs, view),
    ),
    Instrument {
        gen_ai: [None, Some("gen_ai.server.time_to_first_token")],
        ..own(
            "first_token",
            "From the request to the first token of any kind.",
            |view| {
                let by_its_account = of(Field::ServerFirstTokenMs, view)
                    .filter(|_| Vantage::of(view.record()) == Vantage::Server);
                by_its_account.or(of(Field::FirstTokenMs, view))
            },
        )
    },
    Instrument {
        gen_ai: [Some("gen_ai.client.operation.time_to_first_chunk"), None],
        ..own(
            "first_chunk",
            "From the request to the first bytes of the body.",
            |view| of(Field::FirstChunkMs, view),
        )
    },
    own("longest_gap", "The longest pause in an answer.", |view| {
        of(Field::GapMaxMs, view)
    }),
    Instrument {
        gen_ai: [None, Some("gen_ai.server.time_per_output_token")],
        ..own(
            "output_token",
            "An answer's mean time for each token after the first.",
            |view| {
                of(Field::TokensPerS, view)
                    .filter(|&rate| rate > 0.0)
                    .map(|rate| 1000.0 / rate)
            },
        )
    },
    Instrument {
        gen_ai: DURATION,
        ..own("duration", "The whole of a completed answer.", |view| {
            of(Field::TotalMs, view)
        })
    },
    Instrument {
        gen_ai: DURATION,
        is_of_errors: true,
        ..own(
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

const fn own(name: &'static str, help: &'static str, ms: fn(View) -> Option<f64>) -> Instrument {
    Instrument {
        name,
        help,
        gen_ai: [None; 2],
        is_of_errors: false,
        ms,
    }
}

fn of(field: Field, view: View) -> Option<f64> {
    Metric::from_field(field).of(&view)
}
