//! How a request ended, as far as that decides how it counts.

use std::fmt;

use firstink_core::{Field, Outcome, Record};

use super::point::{Vantage, first_token_ms};

const NO_CONTENT: &str = "no_content";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    pub outcome: Outcome,
    /// It completed with neither answer text nor a tool call.
    pub has_no_content: bool,
    pub situation: Option<Situation>,
}

/// Why a request without a first mark does not count as a wait that lasted until the request ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Situation {
    /// Its text arrived in a hidden tab, which painted nothing.
    Hidden,
    /// It was given up when the person already had text.
    MidAnswer,
    /// It was a step of an agent that only called a tool, or came after the turn's answer.
    NotAwaited,
}

impl Situation {
    const ALL: [Self; 3] = [Self::Hidden, Self::MidAnswer, Self::NotAwaited];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hidden => "hidden",
            Self::MidAnswer => "mid_answer",
            Self::NotAwaited => "not_awaited",
        }
    }
}

impl Ending {
    /// A record that names no outcome is taken to be complete.
    pub fn of(record: &Record) -> Self {
        let has = |field| record.get(field).is_some();
        let outcome = record.outcome().unwrap_or(Outcome::Completed);
        let mut ending = Self {
            outcome,
            has_no_content: outcome == Outcome::Completed
                && record.number(Field::ContentChars) == Some(0.0)
                && !has(Field::FirstToolMs),
            situation: None,
        };
        let why_missing = |field: Field| record.entry(Field::Missing, field.name());
        let came_after_answer = why_missing(Field::WaitMs) == Some("turn_answered");
        let only_called_a_tool = has(Field::FirstToolMs) && !has(Field::FirstContentMs);
        if why_missing(Field::FirstPaintMs) == Some("hidden") && has(Field::FirstContentMs) {
            ending.situation = Some(Situation::Hidden);
        } else if ending.was_given_up() && (came_after_answer || had_text(record)) {
            ending.situation = Some(Situation::MidAnswer);
        } else if outcome == Outcome::Completed && (came_after_answer || only_called_a_tool) {
            ending.situation = Some(Situation::NotAwaited);
        }
        ending
    }

    /// Reads the label that it is written as. No label stands for a completed request.
    pub fn parse(label: Option<&str>) -> Self {
        let mut ending = Self {
            outcome: Outcome::Completed,
            has_no_content: false,
            situation: None,
        };
        for word in label.unwrap_or_default().split(' ') {
            match Outcome::named(word) {
                Some(outcome) => ending.outcome = outcome,
                None if word == NO_CONTENT => ending.has_no_content = true,
                None => ending.situation = Situation::ALL.into_iter().find(|it| it.name() == word),
            }
        }
        ending
    }

    /// The labels of all endings that pass a test.
    pub fn labels_where(is_wanted: impl Fn(Self) -> bool) -> Vec<String> {
        let mut labels = Vec::new();
        for &outcome in Outcome::ALL {
            for situation in Situation::ALL.map(Some).into_iter().chain([None]) {
                for has_no_content in [false, true] {
                    let ending = Self {
                        outcome,
                        has_no_content,
                        situation,
                    };
                    if is_wanted(ending) {
                        labels.push(ending.to_string());
                    }
                }
            }
        }
        labels
    }

    pub fn was_given_up(self) -> bool {
        matches!(self.outcome, Outcome::Aborted | Outcome::Abandoned)
    }

    /// Whether it was given up before the person had any text.
    pub fn was_left_waiting(self) -> bool {
        self.was_given_up() && self.situation != Some(Situation::MidAnswer)
    }

    pub fn was_hidden(self) -> bool {
        self.situation == Some(Situation::Hidden)
    }
}

/// Whether the person had any text. Text that has arrived counts, unless the page is known not to
/// have shown it. A server knows only of its first token.
fn had_text(record: &Record) -> bool {
    let has = |field| record.get(field).is_some();
    let has_arrived = has(Field::FirstContentMs)
        || record.number(Field::ContentChars) > Some(0.0)
        || (Vantage::of(record) == Vantage::Server && first_token_ms(record).is_some());
    let is_unseen = record.entry(Field::Missing, Field::FirstPaintMs.name()) == Some("not_shown");
    has(Field::FirstPaintMs) || has(Field::WaitMs) || (has_arrived && !is_unseen)
}

/// Writes the ending as a label, such as `aborted hidden`.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.outcome.name())?;
        if self.has_no_content {
            write!(f, " {NO_CONTENT}")?;
        }
        match self.situation {
            Some(situation) => write!(f, " {}", situation.name()),
            None => Ok(()),
        }
    }
}
