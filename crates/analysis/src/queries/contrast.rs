//! Which rows are compared: a day with the day before, after with before, a release with the last.

use crate::model::dimension::{BEFORE, Dimension};
use crate::model::error::InvalidQuery;
use crate::model::time::Calendar;

#[derive(Clone, Debug)]
pub struct Contrast {
    pub label: Dimension,
    /// The value that the others are held against. Without one, each is held against the one before.
    pub base: Option<String>,
}

impl Contrast {
    pub fn parse_trend(step: &str) -> Result<Self, InvalidQuery> {
        let calendar = Calendar::ALL.into_iter().find(|it| it.name() == step);
        calendar.map(Self::trend).ok_or_else(|| {
            InvalidQuery(format!(
                "{step:?} is not the step of a trend; use hour, day or week"
            ))
        })
    }

    pub fn trend(step: Calendar) -> Self {
        Self {
            label: Dimension::of_calendar(step),
            base: None,
        }
    }

    pub fn split(at_ms: f64) -> Self {
        Self::against((Dimension::period(at_ms), BEFORE.into()))
    }

    pub fn against((label, base): (Dimension, String)) -> Self {
        Self {
            label,
            base: Some(base),
        }
    }
}
