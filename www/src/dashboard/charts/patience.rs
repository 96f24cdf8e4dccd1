//! For each variant, the share of people who would still be waiting as the seconds pass.

use std::sync::Arc;

use firstink_analysis::CurvePoint;
use firstink_analysis::dashboard::Arm;
use leptos::prelude::*;

use super::brush::{Brush, Grid, Place, Surface};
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
    // Each point stands in the middle of its column, as the brush expects.
    let across = |index: f64| (index + 0.5) * 100.0 / length as f64;
    let mut plot =
        Vec::from([0.0, 25.0, 50.0, 75.0, 100.0].map(|it| grid_line(it, format!("{it}%"))));
    let mut paths = Vec::new();
    for (index, arm) in arms
        .iter()
        .enumerate()
        .filter(|(_, arm)| !arm.curve.is_empty())
    {
        let corners = |share: fn(&CurvePoint) -> f64| {
            let corner = |(step, point)| {
                format!(
                    "{:.2} {:.2}",
                    across(step as f64),
                    100.0 - 100.0 * share(point)
                )
            };
            Vec::from_iter(arm.curve.iter().enumerate().map(corner))
        };
        let mut band = corners(|it| it.high);
        band.extend(corners(|it| it.low).into_iter().rev());
        paths.push(path("band", Some(index), format!("M{}z", band.join("L"))));
        paths.push(path(
            "line",
            Some(index),
            format!("M{}", corners(|it| it.still_waiting).join("L")),
        ));
    }
    plot.push(drawing(paths));
    let seconds = ticks_to((length - 1) as f64).into_iter();
    let seconds = seconds.filter(|&it| it.fract() == 0.0 && across(it) < 92.0);
    let ticks = seconds.map(|it| tick(across(it), format!("{it} s")));
    let layers = vec![
        block("plot", plot),
        brush.layer(surface(arms.to_vec(), length)),
    ];
    let names = legend(arms.iter().map(|arm| arm.variant.as_str()), Vec::new());
    let remark =
        hint("The share who would still wait if no answer had come, with its 95% interval.");
    let content = vec![
        block(
            "chart",
            vec![block("layers", layers), block("axis", ticks.collect())],
        ),
        block("caption", vec![names, remark]),
    ];
    card("patience", TITLE, content)
}

fn surface(arms: Vec<Arm>, length: usize) -> Surface {
    let describe = move |Place { column, .. }| {
        let mut lines = vec![format!("After {column} s")];
        for arm in &arms {
            let share = arm.curve.get(column).map(|it| it.still_waiting);
            lines.push(format!("{}: {}", arm.variant, percent(share)));
        }
        lines
    };
    Surface {
        label: "Patience curves. The arrow keys read them.",
        grid: Grid {
            columns: length,
            rows: 1,
        },
        describe: Arc::new(describe),
        choose: None,
    }
}
