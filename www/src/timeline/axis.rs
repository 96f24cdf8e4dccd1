//! Maps times to positions in a lane.

use firstink_analysis::round_numbers;

/// A stretch of time, and the CSS class that says what it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub kind: &'static str,
    pub from_ms: f64,
    pub to_ms: f64,
}

/// Divides an answer into waiting, thinking and reading, given when thinking and reading begin.
/// A phase without any length is left out.
pub fn phases(thinking_ms: Option<f64>, reading_ms: Option<f64>, end_ms: f64) -> Vec<Stretch> {
    let reading_ms = reading_ms.unwrap_or(end_ms);
    let thinking_ms = thinking_ms.unwrap_or(reading_ms).min(reading_ms);
    let all = [
        ("waiting", 0.0, thinking_ms),
        ("thinking", thinking_ms, reading_ms),
        ("reading", reading_ms, end_ms),
    ];
    all.into_iter()
        .filter(|(_, from_ms, to_ms)| to_ms > from_ms)
        .map(|(kind, from_ms, to_ms)| Stretch {
            kind,
            from_ms,
            to_ms,
        })
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub width_ms: f64,
}

impl Axis {
    pub fn up_to(end_ms: f64) -> Self {
        Self {
            width_ms: end_ms.max(1_000.0),
        }
    }

    pub fn percent(self, ms: f64) -> f64 {
        ms * 100.0 / self.width_ms
    }

    /// The CSS that places a stretch in its lane.
    pub fn place(self, from_ms: f64, to_ms: f64) -> String {
        format!(
            "left:{:.2}%;width:{:.2}%",
            self.percent(from_ms),
            self.percent(to_ms - from_ms)
        )
    }

    /// Round times, each with its label.
    pub fn ticks(self) -> Vec<(f64, String)> {
        let step_ms = round_numbers()
            .find(|step_ms| self.width_ms / step_ms <= 7.0)
            .unwrap_or(self.width_ms);
        (0..)
            .map(|index| f64::from(index) * step_ms)
            // A later label would reach past the end of the lane.
            .take_while(|ms| *ms <= self.width_ms * 0.92)
            .map(|ms| (ms, tick_label(ms)))
            .collect()
    }
}

fn tick_label(ms: f64) -> String {
    if ms == 0.0 {
        "click".into()
    } else {
        format!("{} s", ms / 1000.0)
    }
}
