//! The charts. Each is SVG of 100 by 100 that is stretched to its box, with HTML for all text.

pub mod brush;
pub mod distribution;
pub mod heat_map;
pub mod over_time;
pub mod patience;
mod time_axis;

use leptos::prelude::*;

use crate::parts::{block, swatch};

/// A line across a plot, this many percent from its bottom, with a label in the margin.
fn grid_line(percent: f64, label: String) -> AnyView {
    view! { <b style=format!("bottom:{percent:.1}%")><span>{label}</span></b> }.into_any()
}

/// A label under a plot, this many percent from its left.
fn tick(percent: f64, label: String) -> AnyView {
    view! { <span style=format!("left:{percent:.1}%")>{label}</span> }.into_any()
}

fn drawing(paths: Vec<AnyView>) -> AnyView {
    view! { <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">{paths}</svg> }
        .into_any()
}

/// The path gets its colour from `series`, or else from its class.
fn path(class: &'static str, series: Option<usize>, outline: String) -> AnyView {
    view! { <path class=class data-series=series d=outline /> }.into_any()
}

fn legend_item(colour: AnyView, name: &str) -> AnyView {
    view! { <span>{colour}{name.to_owned()}</span> }.into_any()
}

/// The names of the series in their order, and then `more`.
fn legend<'a>(names: impl Iterator<Item = &'a str>, more: Vec<AnyView>) -> AnyView {
    let items = names
        .enumerate()
        .map(|(index, name)| legend_item(swatch(index), name));
    block("legend", items.chain(more).collect())
}
