//! Maps values to positions in a chart, which is 100 by 100.

use std::fmt::Write;

use firstink_analysis::round_numbers;

/// Round values from 0 to the first at or above `most`.
pub fn ticks_to(most: f64) -> Vec<f64> {
    let step = round_numbers()
        .find(|step| most / step <= 4.0)
        .unwrap_or(most);
    let steps = (most / step).ceil().max(1.0) as u32;
    (0..=steps).map(|index| f64::from(index) * step).collect()
}

/// The SVG paths of one series.
pub struct LinePaths {
    /// The line through the values. It breaks where a value is missing.
    pub line: String,
    /// A dot for each value.
    pub dots: String,
}

/// Each value stands in the middle of its column, and `top` is the value at the chart's top.
pub fn line_paths(values: &[Option<f64>], top: f64) -> LinePaths {
    let mut line = String::new();
    let mut dots = String::new();
    let mut is_drawing = false;
    for (index, value) in values.iter().enumerate() {
        if let Some(value) = value {
            let x = (index as f64 + 0.5) * 100.0 / values.len() as f64;
            let y = 100.0 - value.max(0.0) * 100.0 / top;
            let command = if is_drawing { 'L' } else { 'M' };
            let _ = write!(line, "{command}{x:.2} {y:.2}");
            let _ = write!(dots, "M{x:.2} {y:.2}h0");
        }
        is_drawing = value.is_some();
    }
    LinePaths { line, dots }
}

/// The SVG path of bars side by side. `top` is the value at the chart's top.
pub fn bars_path(values: &[f64], top: f64) -> String {
    let column_width = 100.0 / values.len() as f64;
    let width = column_width * 0.84;
    let mut path = String::new();
    for (index, &value) in values.iter().enumerate() {
        if value > 0.0 {
            let left = (index as f64 + 0.08) * column_width;
            // A single request must show beside thousands.
            let height = (value * 100.0 / top).max(4.0);
            let _ = write!(path, "M{left:.2} 100v-{height:.2}h{width:.2}V100z");
        }
    }
    path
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
        let stride = all.len().div_ceil(5).max(1);
        all.into_iter().step_by(stride).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_ends_on_a_round_number_and_a_line_breaks_where_nothing_was_measured() {
        assert_eq!(ticks_to(1234.0), [0.0, 500.0, 1000.0, 1500.0]);
        assert_eq!(
            line_paths(&[Some(0.0), Some(10.0), None, Some(5.0)], 10.0).line,
            "M12.50 100.00L37.50 0.00M87.50 50.00"
        );
    }
}
