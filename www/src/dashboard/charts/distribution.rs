//! One histogram for each group, on one logarithmic axis.

use firstink_analysis::dashboard::{Exploration, Group};
use leptos::prelude::*;

use super::{drawing, legend_item, path, tick};
use crate::parts::{block, card, hint, span};
use crate::scales::{LogScale, bars_path};
use crate::words::{Unit, group_name, tail_percentile};

pub fn distribution(found: &Exploration) -> AnyView {
    let [low, .., high] = found.bins[..] else {
        let none = hint("No request has this figure at this vantage point.");
        return card("distribution", "Distribution", vec![none]);
    };
    let unit = Unit::of(&found.metric);
    let scale = LogScale { low, high };
    let slow = tail_percentile(&found.metric);
    let mut drawn: Vec<_> = found
        .groups
        .iter()
        .filter(|it| !it.shares.is_empty())
        .collect();
    if drawn.is_empty() {
        drawn.push(&found.all);
    }
    let mut content = Vec::new();
    for (index, group) in drawn.into_iter().enumerate() {
        content.push(span("name", &group_name(&group.key)));
        content.push(histogram(group, index, scale, slow));
    }
    let ticks = scale
        .ticks()
        .into_iter()
        .map(|it| tick(scale.percent(it), unit.short(it)));
    content.push(block("axis", ticks.collect()));
    let label = format!(
        "Values from {} to {}",
        unit.write(Some(low)),
        unit.write(Some(high))
    );
    let chart = view! { <div class="histograms" role="img" aria-label=label>{content}</div> };
    let marks = [("median", "p50"), ("slow-end", slow)];
    let marks =
        marks.map(|(class, name)| legend_item(view! { <b class=class></b> }.into_any(), name));
    card(
        "distribution",
        "Distribution",
        vec![chart.into_any(), block("legend", marks.into())],
    )
}

fn histogram(group: &Group, index: usize, scale: LogScale, slow: &str) -> AnyView {
    let top = group.shares.iter().copied().fold(0.0, f64::max) * 1.1;
    let bars = path("", Some(index), bars_path(&group.shares, top));
    let mut content = vec![drawing(vec![bars])];
    for (class, percentile) in [("median", "p50"), ("slow-end", slow)] {
        if let Some(value) = group.figures.percentile(percentile) {
            let style = format!("left:{:.1}%", scale.percent(value).min(100.0));
            content.push(view! { <b class=class style=style></b> }.into_any());
        }
    }
    block("histogram", content)
}
