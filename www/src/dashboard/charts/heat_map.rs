//! How many requests had each value at each time. Dragging across it selects an area.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use firstink_analysis::dashboard::{Area, Exploration, HeatMap, Steps};
use leptos::prelude::*;

use super::brush::{Brush, BrushOptions, Grid, GridCell, Selection};
use super::time_axis::time_axis;
use super::{drawing, grid_line, path};
use crate::address::Address;
use crate::parts::{block, card, hint};
use crate::time::period;
use crate::words::{Unit, counted};

const LABEL: &str = "Heat map. The arrow keys read it. Shift and the arrow keys select an area, and Enter says what sets it apart.";

/// The classes of the shades, from the fewest requests to the most.
const SHADES: [&str; 6] = ["heat-0", "heat-1", "heat-2", "heat-3", "heat-4", "heat-5"];

/// One in this many rows has a label.
const ROWS_PER_LABEL: usize = 3;

pub fn heat_map(found: &Exploration, brush: Brush, address: &Address) -> AnyView {
    let Exploration {
        heat_map: map,
        steps,
        ..
    } = found;
    let most = map.counts.iter().flatten().copied().fold(0.0, f64::max);
    if most == 0.0 {
        return card(
            "heat-map",
            "Heat map",
            vec![hint("No request has both a time and this figure.")],
        );
    }
    let unit = Unit::of(&found.metric);
    let grid = Grid {
        columns: steps.count,
        rows: map.edges.len() + 1,
    };
    let labelled = map.edges.iter().enumerate().step_by(ROWS_PER_LABEL);
    let label = |(index, &edge)| {
        grid_line(
            100.0 * (index + 1) as f64 / grid.rows as f64,
            unit.short(edge),
        )
    };
    let mut plot: Vec<_> = labelled.map(label).collect();
    plot.push(drawing(cells(map, grid, most)));
    let mut layers = vec![block("plot", plot)];
    if let Ok(area) = address.get("area").parse() {
        let style = grid.style_of(&selection_of(&area, map, *steps));
        layers.push(view! { <i class="chosen" style=style></i> }.into_any());
    }
    layers.push(brush.layer(brush_options(map.clone(), *steps, unit, address.clone())));
    let shades = SHADES.map(|class| view! { <i class=class></i> });
    let key = view! { <div class="legend"><span class="shades">"1 "{shades}" "{counted(most as usize, "request")}</span></div> };
    let remark = hint("Times are in UTC. Those who gave up stand where they left.");
    let content = vec![
        block("chart", vec![block("layers", layers), time_axis(*steps)]),
        block("caption", vec![key.into_any(), remark]),
    ];
    card("heat-map", "Heat map", content)
}

/// One path for each shade. The scale is logarithmic, so that a few requests show beside many.
fn cells(map: &HeatMap, grid: Grid, most: f64) -> Vec<AnyView> {
    let width = 100.0 / grid.columns as f64;
    let height = 100.0 / grid.rows as f64;
    let mut outlines = SHADES.map(|_| String::new());
    for (column, counts) in map.counts.iter().enumerate() {
        for (row, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            let shade = (count.ln() / (most + 1.0).ln() * SHADES.len() as f64) as usize;
            let left = column as f64 * width;
            let bottom = 100.0 - row as f64 * height;
            let _ = write!(
                outlines[shade],
                "M{left:.3} {bottom:.3}h{width:.3}v-{height:.3}H{left:.3}z"
            );
        }
    }
    SHADES
        .into_iter()
        .zip(outlines)
        .map(|(class, outline)| path(class, None, outline))
        .collect()
}

fn brush_options(map: HeatMap, steps: Steps, unit: Unit, address: Address) -> BrushOptions {
    let edges = map.edges.clone();
    let grid = Grid {
        columns: steps.count,
        rows: edges.len() + 1,
    };
    let describe = move |GridCell { column, row }| {
        vec![
            period(steps.start_ms(column), steps.start_ms(column + 1)),
            values_in_words(&values_of(&map.edges, row..row + 1), unit),
            counted(map.counts[column][row].round() as usize, "request"),
        ]
    };
    let choose = move |Selection { columns, rows }| {
        let area = Area {
            period: steps.start_ms(columns.start)..steps.start_ms(columns.end),
            values: values_of(&edges, rows),
        };
        address.with("area", &area.to_string()).open();
    };
    BrushOptions {
        label: LABEL,
        grid,
        describe: Arc::new(describe),
        choose: Some(Arc::new(choose)),
    }
}

/// The values that some rows stand for. The first row has no lower limit, and the last no upper one.
fn values_of(edges: &[f64], rows: Range<usize>) -> Range<f64> {
    let low = match rows.start {
        0 => f64::NEG_INFINITY,
        row => edges[row - 1],
    };
    let high = edges.get(rows.end - 1).copied().unwrap_or(f64::INFINITY);
    low..high
}

pub fn values_in_words(values: &Range<f64>, unit: Unit) -> String {
    match (values.start.is_finite(), values.end.is_finite()) {
        (true, true) => format!("{} to {}", unit.short(values.start), unit.short(values.end)),
        (true, false) => format!("{} or more", unit.short(values.start)),
        (false, true) => format!("under {}", unit.short(values.end)),
        (false, false) => "any value".into(),
    }
}

/// The cells that an area touches.
fn selection_of(area: &Area, map: &HeatMap, steps: Steps) -> Selection {
    let column_at = |ms: f64| ((ms - steps.from_ms) / steps.step_ms).clamp(0.0, steps.count as f64);
    let first_row = map.edges.partition_point(|&edge| edge <= area.values.start);
    let last_row = map.edges.partition_point(|&edge| edge < area.values.end);
    Selection {
        columns: column_at(area.period.start) as usize..column_at(area.period.end).ceil() as usize,
        rows: first_row..last_row + 1,
    }
}
