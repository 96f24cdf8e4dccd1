//! A record in words and figures.

use firstink_core::{Field, Outcome, Record, STALL_MS};

use crate::timeline::since_click;
use crate::words::{UNKNOWN, duration, feel};

/// The large figure, and the sentence beside it.
#[derive(Clone, PartialEq)]
pub struct Headline {
    pub figure: String,
    pub sentence: String,
}

impl Headline {
    fn new(ms: Option<f64>, sentence: &str) -> Self {
        Self {
            figure: duration(ms),
            sentence: sentence.into(),
        }
    }
}

pub fn headline(record: Option<&Record>) -> Headline {
    let Some(record) = record else {
        return Headline::new(None, "Nothing is measured yet.");
    };
    if let Some(wait_ms) = record.number(Field::WaitMs) {
        let verdict = verdict(record, wait_ms);
        let sentence = format!("until the answer was on screen. {verdict}");
        return Headline::new(Some(wait_ms), &sentence);
    }
    if record.entry(Field::Missing, "first_paint_ms") == Some("hidden") {
        return Headline::new(None, "This tab was hidden, so nothing was painted.");
    }
    let sentence = match record.outcome() {
        None => "and still waiting.",
        Some(Outcome::Error | Outcome::Truncated) => "until the request failed.",
        Some(Outcome::Aborted) => "until you gave up.",
        Some(_) => "and no answer was shown.",
    };
    Headline::new(since_click(record, Field::TotalMs), sentence)
}

/// Says how the wait felt, unless the answer then hung or broke off, which matters more.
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

#[derive(Clone, PartialEq)]
pub struct FigureRow {
    pub label: &'static str,
    pub value: String,
    /// The field of the record that the value comes from.
    pub field: Field,
}

pub fn waiting(record: &Record) -> Vec<FigureRow> {
    let marks = [
        ("First feedback", Field::FirstFeedbackMs),
        ("First chunk", Field::FirstChunkMs),
        ("First token", Field::FirstTokenMs),
        ("First answer text", Field::FirstContentMs),
        ("First paint", Field::FirstPaintMs),
    ];
    marks
        .map(|(label, field)| FigureRow {
            label,
            value: duration(since_click(record, field)),
            field,
        })
        .into()
}

pub fn reading(record: &Record) -> Vec<FigureRow> {
    let time = |label, field| FigureRow {
        label,
        value: duration(record.number(field)),
        field,
    };
    let amount = |label, field, unit| {
        let value = match record.number(field) {
            Some(amount) => format!("{amount:.0}{unit}"),
            None => UNKNOWN.into(),
        };
        FigureRow {
            label,
            value,
            field,
        }
    };
    vec![
        time("Nothing left to read", Field::PaintStarvedMs),
        time("Longest gap", Field::GapMaxMs),
        amount("Stalls", Field::Stalls, ""),
        amount("Pace", Field::TokensPerS, " tokens/s"),
        amount("Shift from skeleton", Field::ShiftPx, " px"),
    ]
}
