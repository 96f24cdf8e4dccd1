//! Medians side by side, each with its 95% interval.

use firstink_analysis::Change;
use firstink_analysis::overview::{Compared, Overview};
use leptos::prelude::*;

use super::{card, cells, hint, names, table};
use crate::dashboard::words::{Unit, interval, percent, point_name, slow_end};

pub fn layers(overview: &Overview) -> AnyView {
    let rows: Vec<_> = overview
        .layers
        .iter()
        .map(|(point, figures)| (Some(point_name(point)), figures.clone(), None))
        .collect();
    let content = match rows[..] {
        [] => vec![hint(
            "No request was timed at two vantage points. Add an edge, or send the server's spans or records.",
        )],
        _ => vec![
            compare("Vantage point", &rows, "first_token_ms"),
            hint("Time to first token, of the same requests at each."),
        ],
    };
    card("layers", "Browser, edge and server", content)
}

pub fn caches(overview: &Overview) -> AnyView {
    let rows: Vec<_> = overview
        .caches
        .iter()
        .filter(|(name, ..)| name.as_deref() != Some("unknown"))
        .cloned()
        .collect();
    against_first(
        [
            "caches",
            "Cache hit and miss",
            "Cache",
            "No record says how much of its prompt was cached.",
        ],
        &rows,
        overview,
    )
}

pub fn variants(overview: &Overview) -> AnyView {
    against_first(
        [
            "variants",
            "Variants",
            "Variant",
            "Set the label variant to compare designs.",
        ],
        &overview.variants,
        overview,
    )
}

fn against_first(
    [class, title, label, if_none]: [&'static str; 4],
    rows: &[Compared],
    overview: &Overview,
) -> AnyView {
    let Some(((base_name, base, _), others)) = rows.split_first() else {
        return card(class, title, [hint(if_none)]);
    };
    let mut content = vec![compare(label, rows, &overview.metric)];
    for (name, figures, change) in others {
        let pair = [name, base_name]
            .map(|it| it.as_deref().unwrap_or_default())
            .join(" against ");
        let of_median = change
            .as_ref()
            .and_then(|it| of_median(&pair, it, Unit::of(&overview.metric)));
        content
            .push(of_median.unwrap_or_else(|| hint(format!("{pair}: too few values to compare."))));
        if figures.gave_up_rate > Some(0.0) || base.gave_up_rate > Some(0.0) {
            content.extend(change.as_ref().and_then(|it| of_giving_up(&pair, it)));
        }
    }
    card(class, title, content)
}

fn of_median(pair: &str, change: &Change, unit: Unit) -> Option<AnyView> {
    let ends = interval([change.p50_low, change.p50_high], |end| unit.signed(end))?;
    let difference = change.p50.map_or("not known".into(), |it| unit.signed(it));
    let rest = format!("at the median (95% interval {ends})");
    Some(verdict(pair, difference, &rest, change.is_clear()))
}

fn of_giving_up(pair: &str, change: &Change) -> Option<AnyView> {
    let points = |share: f64| Unit::Plain.signed(share * 100.0);
    let ends = interval([change.gave_up_rate_low, change.gave_up_rate_high], points)?;
    let difference = format!("{} points", points(change.gave_up_rate?));
    let rest = format!("in giving up (95% interval {ends})");
    Some(verdict(
        pair,
        difference,
        &rest,
        change.is_giving_up_clear(),
    ))
}

fn verdict(pair: &str, difference: String, rest: &str, is_clear: bool) -> AnyView {
    let caveat = if is_clear { "" } else { " That may be chance." };
    view! { <p class="verdict">{format!("{pair}: ")}<strong>{difference}</strong>{format!(" {rest}.{caveat}")}</p> }.into_any()
}

fn compare(label: &'static str, rows: &[Compared], metric: &str) -> AnyView {
    let unit = Unit::of(metric);
    let slow = slow_end(metric);
    let top = rows
        .iter()
        .filter_map(|(_, figures, _)| figures.p50_high.or(figures.p50))
        .fold(0.1, f64::max)
        * 1.05;
    let row = |(name, figures, _): &Compared| {
        let [low, middle, high] = [figures.p50_low, figures.p50, figures.p50_high]
            .map(|value| value.or(figures.p50).unwrap_or(0.0).max(0.0) * 100.0 / top);
        let title = format!(
            "95% interval: {} to {}",
            unit.write(figures.p50_low),
            unit.write(figures.p50_high)
        );
        view! {
            <tr>
                <th scope="row">{name.clone()}</th>
                <td class="wide">
                    <div class="interval" title=title hidden=figures.p50.is_none()>
                        <i style=format!("left:{low:.1}%;width:{:.1}%", high - low)></i>
                        <b style=format!("left:{middle:.1}%")></b>
                    </div>
                </td>
                {cells(["p50", slow].map(|name| unit.percentile(figures, name)))}
                {cells([figures.n.to_string(), figures.errors.to_string(), percent(figures.gave_up_rate)])}
            </tr>
        }
        .into_any()
    };
    table(
        label,
        names(&[label, "Median", "p50", slow, "n", "Errors", "Gave up"]),
        rows.iter().map(row),
    )
}
