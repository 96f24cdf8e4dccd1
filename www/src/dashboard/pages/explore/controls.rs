//! The menus of Explore. They stay while the figures change, and while there are none.

use firstink_analysis::VantagePoint;
use firstink_analysis::dashboard::Exploration;
use firstink_www::controls::Binding;
use leptos::prelude::*;

use crate::address::COMPARISON_PARAMETERS;
use crate::parts::block;
use crate::parts::fields::{Options, fixed_menu, menu, options, text_input, with_none};
use crate::session::Session;
use crate::time::{as_typed, from_typed, iso};
use crate::words::{METRICS, point_name};

const VIEWS: &[(&str, &str)] = &[
    ("", "Any"),
    ("chat", "Chat"),
    ("long-text", "Long text"),
    ("batch", "Batch"),
    ("agent", "Agents"),
];

/// Each value is a parameter's name, a colon, and that parameter's value.
const COMPARISONS: &[(&str, &str)] = &[
    ("", "Over time"),
    ("trend:hour", "Hours"),
    ("trend:day", "Days"),
    ("trend:week", "Weeks"),
    (SPLIT, "Before and after"),
];

const SPLIT: &str = "split:";

/// The labels whose common values are offered as a base. The search for labels offers any value.
const BASES: [&str; 6] = ["release", "variant", "model", "channel", "region", "phase"];

type ExplorationMemo = Memo<Option<Exploration>>;

pub fn controls(session: Session, figures: ExplorationMemo) -> AnyView {
    let metrics = options(&[&[("", "Leading")], METRICS].concat());
    let labels = Memo::new(move |_| {
        let figures = figures.read();
        let labels = figures.iter().flat_map(|found| &found.labels);
        with_none("Nothing", labels.map(|it| it.label.clone()))
    });
    let menus = vec![
        fixed_menu(
            "Work",
            "view",
            options(VIEWS),
            metric_binding(session, "view"),
        ),
        fixed_menu(
            "Metric",
            "metric",
            metrics,
            metric_binding(session, "metric"),
        ),
        point_menu(session, figures),
        menu("By", "by", labels, session.parameter("by")),
        comparison_menu(session, figures),
        split_field(session),
    ];
    block("controls", menus)
}

/// Binds the menu of the metric or of the view. A change drops the heat map's area, which is a range
/// of the old metric's values. It also drops the old metric, because a view brings its own.
fn metric_binding(session: Session, name: &'static str) -> Binding<String> {
    let value = session.parameter(name);
    let set = move |value: String| {
        session
            .address()
            .without(&["area", "metric"])
            .with(name, &value)
            .open()
    };
    Binding::new(Signal::derive(move || value.get()), set)
}

fn point_menu(session: Session, figures: ExplorationMemo) -> AnyView {
    let all = Memo::new(move |_| {
        let option = |point: &VantagePoint| {
            let hop = point.hop.as_deref().unwrap_or_default();
            (format!("{}:{hop}", point.vantage.name()), point_name(point))
        };
        let mut all = options(&[("", "Outermost")]);
        all.extend(
            figures
                .read()
                .iter()
                .flat_map(|found| &found.points)
                .map(option),
        );
        all
    });
    let chosen = Memo::new(move |_| {
        let address = session.address.read();
        match (address.get("vantage"), address.get("hop")) {
            ("", "") => String::new(),
            (vantage, hop) => format!("{vantage}:{hop}"),
        }
    });
    let choose = move |value: String| {
        let (vantage, hop) = value.split_once(':').unwrap_or_default();
        session
            .address()
            .without(&["area"])
            .with("vantage", vantage)
            .with("hop", hop)
            .open();
    };
    menu("At", "point", all, Binding::new(chosen, choose))
}

fn comparison_menu(session: Session, figures: ExplorationMemo) -> AnyView {
    let chosen = Memo::new(move |_| {
        let address = session.address.read();
        match COMPARISON_PARAMETERS.iter().find(|name| address.has(name)) {
            Some(&"split") => SPLIT.to_owned(),
            Some(name) => format!("{name}:{}", address.get(name)),
            None => String::new(),
        }
    });
    let all = Memo::new(move |_| {
        comparisons(
            figures.read().as_ref(),
            session.address.read().get("against"),
        )
    });
    let choose = move |choice: String| {
        let address = session.address().without(COMPARISON_PARAMETERS);
        let (name, value) = choice.split_once(':').unwrap_or_default();
        if choice == SPLIT
            && let Some(found) = &*figures.read()
        {
            let middle_ms = found.steps.start_ms(found.steps.count / 2);
            address.with(name, &iso(middle_ms)).open();
        } else {
            address.with(name, value).open();
        }
    };
    menu("Compare", "compare", all, Binding::new(chosen, choose))
}

/// `against` is the base that the address names, if any.
fn comparisons(found: Option<&Exploration>, against: &str) -> Options {
    let mut bases = Vec::new();
    for label in found.iter().flat_map(|found| &found.labels) {
        if label.values.len() > 1 && BASES.contains(&label.label.as_str()) {
            bases.extend(
                label
                    .values
                    .iter()
                    .map(|it| format!("{}={}", label.label, it.value)),
            );
        }
    }
    if !against.is_empty() && bases.iter().all(|base| base != against) {
        bases.push(against.into());
    }
    let option = |base: &String| {
        (
            format!("against:{base}"),
            format!("Against {}", base.replacen('=', " ", 1)),
        )
    };
    let mut all = options(COMPARISONS);
    all.extend(bases.iter().map(option));
    all
}

fn split_field(session: Session) -> AnyView {
    let split = session.parameter("split");
    let typed = Signal::derive(move || as_typed(&split.get()));
    let value = Binding::new(typed, move |text: String| split.set(from_typed(&text)));
    view! { <div hidden=move || split.get().is_empty()>{text_input("Split at, in UTC", "split", "", value)}</div> }.into_any()
}
