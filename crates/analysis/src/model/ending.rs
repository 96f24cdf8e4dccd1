//! How a request ended, as far as that decides how it counts.

use std::fmt;

use firstink_core::Outcome;

const NO_CONTENT: &str = "no_content";
const HIDDEN: &str = "hidden";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    pub outcome: Outcome,
    /// It completed with neither answer text nor a tool call.
    pub has_no_content: bool,
    /// Its text arrived in a hidden tab, which painted nothing.
    pub was_hidden: bool,
}

impl Ending {
    /// Reads the label that it is written as. No label stands for a completed request.
    pub fn parse(label: Option<&str>) -> Self {
        let words = || label.unwrap_or_default().split(' ');
        Self {
            outcome: words()
                .find_map(Outcome::named)
                .unwrap_or(Outcome::Completed),
            has_no_content: words().any(|word| word == NO_CONTENT),
            was_hidden: words().any(|word| word == HIDDEN),
        }
    }

    /// Every ending with this outcome.
    pub fn all_with(outcome: Outcome) -> impl Iterator<Item = Self> {
        let with = move |has_no_content| {
            [false, true].map(|was_hidden| Self {
                outcome,
                has_no_content,
                was_hidden,
            })
        };
        [false, true].into_iter().flat_map(with)
    }

    pub fn was_given_up(self) -> bool {
        matches!(self.outcome, Outcome::Aborted | Outcome::Abandoned)
    }
}

/// Such as `aborted hidden`.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.outcome.name())?;
        if self.has_no_content {
            write!(f, " {NO_CONTENT}")?;
        }
        if self.was_hidden {
            write!(f, " {HIDDEN}")?;
        }
        Ok(())
    }
}
