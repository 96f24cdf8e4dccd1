//! Medians side by side, each with its 95% interval.

use firstink_analysis::Figures;
use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use super::{card, cells, hint, names, table};
use crate::dashboard::words::{Unit, point_name};

pub fn layers(overview: &Overview) -> AnyView {
    let rows: Vec<_> = overview
        .layers
        .iter()
        .map(|(point, figures)| (point_name(point), figures.clone()))
        .collect();
    let content = match rows[..] {
        [] => vec![hint(
            "No request was timed at two vantage points. Add an edge, or send the server's spans or records.",
        )],
        _ => vec![
            compare("Vantage point", &rows, Unit::TIME),
            hint("Time to first token, of the same requests at each."),
        ],
    };
    card("layers", "Browser, edge and server", content)
}

pub fn caches(overview: &Overview) -> AnyView {
    let rows: Vec<_> = overview
        .caches
        .iter()
        .filter(|(name, _)| name != "unknown")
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
    rows: &[(String, Figures)],
    overview: &Overview,
) -> AnyView {
    let (unit, Some(((base_name, base), others))) =
        (Unit::of(&overview.metric), rows.split_first())
    else {
        return card(class, title, [hint(if_none)]);
    };
    let verdict = |(name, figures): &(String, Figures)| {
        let Some([low, difference, high]) = figures.against(base) else {
            return hint(format!(
                "{name} against {base_name}: too few values to compare."
            ));
        };
        let caveat = if low > 0.0 || high < 0.0 {
            ""
        } else {
            " That may be chance."
        };
        let rest = format!(
            " at the median (95% interval {} to {}).{caveat}",
            unit.signed(low),
            unit.signed(high)
        );
        view! { <p class="verdict">{format!("{name} against {base_name}: ")}<strong>{unit.signed(difference)}</strong>{rest}</p> }.into_any()
    };
    card(
        class,
        title,
        [compare(label, rows, unit)]
            .into_iter()
            .chain(others.iter().map(verdict)),
    )
}

fn compare(label: &'static str, rows: &[(String, Figures)], unit: Unit) -> AnyView {
    let top = rows
        .iter()
        .filter_map(|(_, figures)| figures.p50_high.or(figures.p50))
        .fold(0.1, f64::max)
        * 1.05;
    let row = |(name, figures): &(String, Figures)| {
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
                {cells([figures.p50, figures.p95].map(|value| unit.write(value)))}
                {cells([figures.n, figures.errors, figures.gave_up].map(|count| count.to_string()))}
            </tr>
        }
        .into_any()
    };
    table(
        label,
        names(&[label, "Median", "p50", "p95", "n", "Errors", "Gave up"]),
        rows.iter().map(row),
    )
}
