//! A record in words and figures.

use firstink_core::{Field, Outcome, Record, STALL_MS};

use crate::timeline::since_click;
use crate::words::{UNKNOWN, duration, feel};

/// The large figure, and the sentence beside it.
pub fn headline(record: &Record) -> (String, String) {
    let so_far = duration(since_click(record, Field::TotalMs));
    let (figure, sentence) = match (record.number(Field::WaitMs), record.outcome()) {
        (Some(wait), _) => {
            return (
                duration(Some(wait)),
                format!("until the answer was on screen. {}", verdict(record, wait)),
            );
        }
        _ if record.entry(Field::Missing, "first_paint_ms") == Some("hidden") => (
            UNKNOWN.into(),
            "This tab was hidden, so nothing was painted.",
        ),
        (None, None) => (so_far, "and still waiting."),
        (None, Some(Outcome::Error | Outcome::Truncated)) => (so_far, "until the request failed."),
        (None, Some(Outcome::Aborted)) => (so_far, "until you gave up."),
        (None, Some(_)) => (so_far, "and no answer was shown."),
    };
    (figure, sentence.into())
}

/// A quick start is no good news if the answer then hangs.
fn verdict(record: &Record, wait_ms: f64) -> String {
    let number = |field| record.number(field).unwrap_or(0.0);
    let last_silence_ms = number(Field::TotalMs) - number(Field::LastTokenMs);
    let silence = duration(Some(last_silence_ms));
    let longest_gap_ms = number(Field::GapMaxMs);
    match record.outcome() {
        None if last_silence_ms > STALL_MS => format!("Now nothing has come for {silence}."),
        Some(Outcome::Error | Outcome::Truncated) => "Then it broke off.".into(),
        Some(Outcome::Aborted | Outcome::Abandoned) if last_silence_ms > STALL_MS => {
            format!("Then nothing came for {silence}, and you gave up.")
        }
        _ if longest_gap_ms > STALL_MS => {
            format!("It also stalled for {}.", duration(Some(longest_gap_ms)))
        }
        _ => format!("That feels {}.", feel(wait_ms)),
    }
}

/// A figure's label, its value, and the field that it comes from.
pub type Figure = (&'static str, String, &'static str);

pub fn waiting(record: &Record) -> Vec<Figure> {
    let marks = [
        ("First feedback", Field::FirstFeedbackMs),
        ("First chunk", Field::FirstChunkMs),
        ("First token", Field::FirstTokenMs),
        ("First answer text", Field::FirstContentMs),
        ("First paint", Field::FirstPaintMs),
    ];
    marks
        .map(|(label, field)| (label, duration(since_click(record, field)), field.name()))
        .into()
}

pub fn reading(record: &Record) -> Vec<Figure> {
    let time = |label, field: Field| (label, duration(record.number(field)), field.name());
    let amount = |label, field: Field, unit| {
        (
            label,
            record
                .number(field)
                .map_or(UNKNOWN.into(), |amount| format!("{amount:.0}{unit}")),
            field.name(),
        )
    };
    vec![
        time("Nothing left to read", Field::PaintStarvedMs),
        time("Longest gap", Field::GapMaxMs),
        amount("Stalls", Field::Stalls, ""),
        amount("Pace", Field::TokensPerS, " tokens/s"),
        amount("Shift from skeleton", Field::ShiftPx, " px"),
    ]
}
