//! From values to places in a chart, which is 100 by 100.

use std::fmt::Write;

use firstink_analysis::round_numbers;

/// Round values from 0 to the first at or above `most`.
pub fn ticks_to(most: f64) -> Vec<f64> {
    let step = round_numbers()
        .find(|step| most / step <= 4.0)
        .unwrap_or(most);
    (0..=(most / step).ceil().max(1.0) as u32)
        .map(|index| f64::from(index) * step)
        .collect()
}

/// A line through the values that there are, each in the middle of its column, and a dot for each.
pub fn line(values: &[Option<f64>], top: f64) -> [String; 2] {
    let (mut line, mut dots, mut is_drawing) = (String::new(), String::new(), false);
    for (index, value) in values.iter().enumerate() {
        if let Some(value) = value {
            let (x, y) = (
                (index as f64 + 0.5) * 100.0 / values.len() as f64,
                100.0 - value.max(0.0) * 100.0 / top,
            );
            let _ = write!(line, "{}{x:.2} {y:.2}", if is_drawing { 'L' } else { 'M' })
                .and(write!(dots, "M{x:.2} {y:.2}h0"));
        }
        is_drawing = value.is_some();
    }
    [line, dots]
}

/// Columns side by side, the highest of which would be `top`.
pub fn columns(values: &[f64], top: f64) -> String {
    let width = 100.0 / values.len() as f64;
    let column = |(index, value): (usize, &f64)| {
        // A single request must show beside thousands.
        let height = (value * 100.0 / top).max(4.0);
        format!(
            "M{:.2} 100v-{height:.2}h{:.2}V100z",
            (index as f64 + 0.08) * width,
            width * 0.84
        )
    };
    values
        .iter()
        .enumerate()
        .filter(|(_, value)| **value > 0.0)
        .map(column)
        .collect()
}

#[derive(Clone, Copy)]
pub struct LogScale {
    pub low: f64,
    pub high: f64,
}

impl LogScale {
    pub fn percent(self, value: f64) -> f64 {
        100.0 * (value.max(self.low) / self.low).ln() / (self.high / self.low).ln()
    }

    pub fn ticks(self) -> Vec<f64> {
        let is_inside = |value: &f64| *value >= self.low && self.percent(*value) < 90.0;
        let all: Vec<_> = round_numbers().filter(is_inside).collect();
        all.iter()
            .copied()
            .step_by(all.len().div_ceil(5).max(1))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_ends_on_a_round_number_and_a_line_breaks_where_nothing_was_measured() {
        assert_eq!(ticks_to(1234.0), [0.0, 500.0, 1000.0, 1500.0]);
        assert_eq!(
            line(&[Some(0.0), Some(10.0), None, Some(5.0)], 10.0)[0],
            "M12.50 100.00L37.50 0.00M87.50 50.00"
        );
    }
}
