//! Percentiles over time, above the number of requests. Dragging across it chooses a period.

use std::sync::Arc;

use firstink_analysis::dashboard::Steps;
use firstink_analysis::{Figures, Onset};
use leptos::prelude::*;

use super::brush::{Brush, Grid, Place, Selection, Surface};
use super::time_axis::{percent_of, time_axis};
use super::{drawing, grid_line, legend, legend_item, path};
use crate::address::Address;
use crate::parts::{block, hint};
use crate::scales::{columns, line, ticks_to};
use crate::time::period;
use crate::words::{Unit, counted, request_count, slow_end, thousands};

const LABEL: &str = "Chart over time. The arrow keys read it. Shift and the arrow keys select a period, and Enter opens that.";

pub struct Line {
    pub name: String,
    /// Such as `p95`.
    pub percentile: &'static str,
    /// One for each step.
    pub series: Vec<Figures>,
}

pub struct OverTime<'a> {
    pub metric: &'a str,
    pub steps: Steps,
    /// Of all requests.
    pub series: &'a [Figures],
    /// Without any, the chart has the median and the slow end of all requests.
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
            self.lines
                .extend(["p50", slow_end(self.metric)].map(|percentile| Line {
                    name: percentile.into(),
                    percentile,
                    series: self.series.to_vec(),
                }));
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
        layers.extend(self.onset.map(|onset| onset_band(steps, onset)));
        layers.push(brush.layer(self.surface(address.clone())));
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
        for (index, own) in self.lines.iter().enumerate() {
            let [line, dots] = line(&own.values(), top);
            paths.push(path("line", Some(index), line));
            paths.push(path("dots", Some(index), dots));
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
        let paths = vec![
            path("requests", None, columns(&all, busiest)),
            path(
                "gave-up",
                None,
                columns(&counts(|it| it.gave_up + it.errors), busiest),
            ),
            path("errors", None, columns(&counts(|it| it.errors), busiest)),
        ];
        // The label must fit the margin of the chart.
        let label = match busiest as usize {
            most @ ..10_000 => thousands(most),
            most => format!("{}k", most.div_ceil(1000)),
        };
        block("plot counts", vec![grid_line(100.0, label), drawing(paths)])
    }

    fn surface(self, address: Address) -> Surface {
        let unit = Unit::of(self.metric);
        let series = self.series.to_vec();
        let Self { steps, lines, .. } = self;
        let describe = move |Place { column, .. }| {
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
        Surface {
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
