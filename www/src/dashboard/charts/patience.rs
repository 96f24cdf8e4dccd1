//! For each variant, the share of people who would still be waiting as the seconds pass.

use std::sync::Arc;

use firstink_analysis::CurvePoint;
use firstink_analysis::dashboard::Arm;
use leptos::prelude::*;

use super::brush::{Brush, BrushOptions, Grid, GridCell};
use super::{drawing, grid_line, legend, path, tick};
use crate::parts::{block, card, hint};
use crate::scales::ticks_to;
use crate::words::percent;

const TITLE: &str = "Patience: who is still waiting";

pub fn patience(arms: &[Arm], brush: Brush) -> AnyView {
    let length = arms.iter().map(|arm| arm.curve.len()).max().unwrap_or(0);
    if length < 2 {
        let none = hint("A curve needs ten people who waited for a second or more.");
        return card("patience", TITLE, vec![none]);
    }

    let mut plot =
        Vec::from([0.0, 25.0, 50.0, 75.0, 100.0].map(|it| grid_line(it, format!("{it}%"))));
    let mut paths = Vec::new();
    for (index, arm) in arms.iter().enumerate() {
        if arm.curve.is_empty() {
            continue;
        }
        let mut band = vertices(&arm.curve, length, |point| point.high);
        let lower_edge = vertices(&arm.curve, length, |point| point.low);
        band.extend(lower_edge.into_iter().rev());
        let line = vertices(&arm.curve, length, |point| point.still_waiting);
        paths.push(path("band", Some(index), format!("M{}z", band.join("L"))));
        paths.push(path("line", Some(index), format!("M{}", line.join("L"))));
    }
    plot.push(drawing(paths));
    let layers = vec![
        block("plot", plot),
        brush.layer(brush_options(arms.to_vec(), length)),
    ];
    let names = legend(arms.iter().map(|arm| arm.variant.as_str()), Vec::new());
    let remark =
        hint("The share who would still wait if no answer had come, with its 95% interval.");
    let content = vec![
        block("chart", vec![block("layers", layers), seconds_axis(length)]),
        block("caption", vec![names, remark]),
    ];
    card("patience", TITLE, content)
}

/// The position of a second on a chart with `length` columns, in percent from the left.
/// Each point stands in the middle of its column, as the brush expects.
fn x_of(second: f64, length: usize) -> f64 {
    (second + 0.5) * 100.0 / length as f64
}

/// The SVG coordinates of one of the shares that a curve's points have.
fn vertices(curve: &[CurvePoint], length: usize, share: fn(&CurvePoint) -> f64) -> Vec<String> {
    let mut vertices = Vec::new();
    for (second, point) in curve.iter().enumerate() {
        let x = x_of(second as f64, length);
        let y = 100.0 - 100.0 * share(point);
        vertices.push(format!("{x:.2} {y:.2}"));
    }
    vertices
}

fn seconds_axis(length: usize) -> AnyView {
    let mut ticks = Vec::new();
    for second in ticks_to((length - 1) as f64) {
        let x = x_of(second, length);
        // A label further right would reach past the edge.
        if second.fract() == 0.0 && x < 92.0 {
            ticks.push(tick(x, format!("{second} s")));
        }
    }
    block("axis", ticks)
}

fn brush_options(arms: Vec<Arm>, length: usize) -> BrushOptions {
    let describe = move |GridCell { column, .. }| {
        let mut lines = vec![format!("After {column} s")];
        for arm in &arms {
            let share = arm.curve.get(column).map(|it| it.still_waiting);
            lines.push(format!("{}: {}", arm.variant, percent(share)));
        }
        lines
    };
    BrushOptions {
        label: "Patience curves. The arrow keys read them.",
        grid: Grid {
            columns: length,
            rows: 1,
        },
        describe: Arc::new(describe),
        choose: None,
    }
}
