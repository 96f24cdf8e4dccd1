//! Percentiles over time, above the number of requests. Dragging across it chooses a period.

use std::sync::Arc;

use firstink_analysis::dashboard::Steps;
use firstink_analysis::{Figures, Onset};
use leptos::prelude::*;

use super::brush::{Brush, BrushOptions, Grid, GridCell, Selection};
use super::time_axis::{percent_of, time_axis};
use super::{drawing, grid_line, legend, legend_item, path};
use crate::address::Address;
use crate::parts::{block, hint};
use crate::scales::{bars_path, line_paths, ticks_to};
use crate::time::period;
use crate::words::{Unit, counted, request_count, tail_percentile, thousands};

const LABEL: &str = "Chart over time. The arrow keys read it. Shift and the arrow keys select a period, and Enter opens that.";

pub struct Line {
    pub name: String,
    /// The name of the percentile, such as `p95`.
    pub percentile: &'static str,
    /// The figures of each step.
    pub series: Vec<Figures>,
}

pub struct OverTime<'a> {
    pub metric: &'a str,
    pub steps: Steps,
    /// The figures of all requests, for each step.
    pub series: &'a [Figures],
    /// If this is empty, the chart shows the median and the tail percentile of all requests.
    pub lines: Vec<Line>,
    pub onset: Option<&'a Onset>,
}

impl Line {
    fn values(&self) -> Vec<Option<f64>> {
        self.series
            .iter()
            .map(|step| step.percentile(self.percentile))
            .collect()
    }
}

impl OverTime<'_> {
    pub fn draw(mut self, brush: Brush, address: &Address) -> Vec<AnyView> {
        let steps = self.steps;
        if self.series.iter().all(|step| request_count(step) == 0) {
            return vec![hint("These records have no time.")];
        }
        if self.lines.is_empty() {
            for percentile in ["p50", tail_percentile(self.metric)] {
                self.lines.push(Line {
                    name: percentile.into(),
                    percentile,
                    series: self.series.to_vec(),
                });
            }
        }
        let kinds = [
            ("requests", "Requests"),
            ("gave-up", "Gave up"),
            ("errors", "Errors"),
        ];
        let kinds =
            kinds.map(|(class, name)| legend_item(view! { <i class=class></i> }.into_any(), name));
        let legend = legend(self.lines.iter().map(|it| it.name.as_str()), kinds.into());
        let mut layers = vec![self.percentiles(), self.counts()];
        if let Some(onset) = self.onset {
            layers.push(onset_band(steps, onset));
        }
        layers.push(brush.layer(self.brush_options(address.clone())));
        let when = period(steps.from_ms, steps.start_ms(steps.count));
        vec![
            block("chart", vec![block("layers", layers), time_axis(steps)]),
            block(
                "caption",
                vec![legend, hint(&format!("{when}. Drag to choose a period."))],
            ),
        ]
    }

    fn percentiles(&self) -> AnyView {
        let unit = Unit::of(self.metric);
        let all_values = self.lines.iter().flat_map(Line::values).flatten();
        let ticks = ticks_to(all_values.fold(0.0, f64::max));
        let top = ticks[ticks.len() - 1];
        let mut content: Vec<_> = ticks
            .iter()
            .map(|&it| grid_line(it * 100.0 / top, unit.short(it)))
            .collect();
        let mut paths = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            let drawn = line_paths(&line.values(), top);
            paths.push(path("line", Some(index), drawn.line));
            paths.push(path("dots", Some(index), drawn.dots));
        }
        content.push(drawing(paths));
        block("plot", content)
    }

    fn counts(&self) -> AnyView {
        let counts = |of: fn(&Figures) -> usize| {
            Vec::from_iter(self.series.iter().map(|step| of(step) as f64))
        };
        let all = counts(request_count);
        let busiest = all.iter().copied().fold(1.0, f64::max);
        // The bars lie over each other, so the one for those who gave up also covers the errors.
        let unanswered = counts(|it| it.gave_up + it.errors);
        let errors = counts(|it| it.errors);
        let paths = vec![
            path("requests", None, bars_path(&all, busiest)),
            path("gave-up", None, bars_path(&unanswered, busiest)),
            path("errors", None, bars_path(&errors, busiest)),
        ];
        // The label must fit the margin of the chart.
        let label = match busiest as usize {
            most @ ..10_000 => thousands(most),
            most => format!("{}k", most.div_ceil(1000)),
        };
        block("plot counts", vec![grid_line(100.0, label), drawing(paths)])
    }

    fn brush_options(self, address: Address) -> BrushOptions {
        let unit = Unit::of(self.metric);
        let series = self.series.to_vec();
        let Self { steps, lines, .. } = self;
        let describe = move |GridCell { column, .. }| {
            let step = &series[column];
            let mut words = vec![period(steps.start_ms(column), steps.start_ms(column + 1))];
            for line in &lines {
                words.push(format!(
                    "{}: {}",
                    line.name,
                    unit.percentile(&line.series[column], line.percentile)
                ));
            }
            let requests = counted(request_count(step), "request");
            words.push(format!(
                "{requests}, {}, {} gave up",
                counted(step.errors, "error"),
                thousands(step.gave_up)
            ));
            words
        };
        let choose = move |Selection { columns, .. }| {
            address
                .between(steps.start_ms(columns.start), steps.start_ms(columns.end))
                .open();
        };
        BrushOptions {
            label: LABEL,
            grid: Grid {
                columns: steps.count,
                rows: 1,
            },
            describe: Arc::new(describe),
            choose: Some(Arc::new(choose)),
        }
    }
}

fn onset_band(steps: Steps, onset: &Onset) -> AnyView {
    let left = percent_of(steps, onset.time).max(0.0);
    let right = onset.ended.map_or(100.0, |ms| percent_of(steps, ms));
    let style = format!("left:{left:.2}%;width:{:.2}%", right - left);
    view! { <div class="onset-band" style=style><span>"Onset"</span></div> }.into_any()
}
