//! Asks what a router would ask. The page's fields stay while the figures change, and while a query is refused.

use firstink_analysis::{Calibration, Decision, Estimate, Estimates, Route, SloStanding};
use leptos::prelude::*;

use crate::address::Address;
use crate::feed::{Feed, Repeat};
use crate::parts::fields::{fixed_menu, menu, options, text_input, with_none};
use crate::parts::table::{Cell, Table};
use crate::parts::{block, card, hint, paragraph, reactive, value_link};
use crate::session::Session;
use crate::words::{METRICS, NO_VALUE, UNKNOWN, Unit, counted, metric_name, percent, thousands};

/// The table lists at most this many kinds of request, and leaves out the rarest.
const MAX_KINDS: usize = 100;

pub fn routing(session: Session, feed: Feed) -> Vec<AnyView> {
    let figures = feed.figures::<Estimates>();
    let decision = move || Some(decision(figures.read().as_ref()?.route.as_ref()));
    let question = card(
        "routing",
        "Which model should take this request?",
        vec![fields(session), reactive(decision)],
    );
    vec![
        question,
        reactive(move || Some(estimates(figures.read().as_ref()?, &session.address()))),
    ]
}

fn fields(session: Session) -> AnyView {
    let slos = Feed::new(
        session,
        "slos",
        Repeat::Never,
        Memo::new(|_| Some(String::new())),
    )
    .figures::<Vec<SloStanding>>();
    let surfaces = Memo::new(move |_| {
        with_none(
            "None",
            slos.read().iter().flatten().map(|slo| slo.surface.clone()),
        )
    });
    let mut marks = vec![("", "Leading")];
    marks.extend(
        METRICS
            .iter()
            .filter(|(name, _)| Unit::of(name) == Unit::Time),
    );
    let caches = with_none("Any", ["hit", "partial", "miss"].map(str::to_owned));
    let field = |label, name, example| text_input(label, name, example, session.parameter(name));
    let fields = vec![
        field("Models, best first", "candidates", "deep,quick"),
        menu("Surface", "surface", surfaces, session.parameter("surface")),
        field("Budget in ms", "route-budget-ms", "from the SLO"),
        fixed_menu(
            "Until",
            "route-metric",
            options(&marks),
            session.parameter("route-metric"),
        ),
        field("Input tokens", "input-tokens", "any"),
        fixed_menu("Cache", "cache", caches, session.parameter("cache")),
        field("Reasoning budget", "reasoning-budget", "any"),
    ];
    block("controls", fields)
}

fn decision(route: Option<&Route>) -> AnyView {
    let Some(route) = route else {
        return hint(
            "Name the models, and a surface or a budget. The answer is the first model that keeps it.",
        );
    };
    let words = match route.decision {
        Decision::Preferred => format!("Use {}.", route.model),
        Decision::Fallback => format!("Fall back to {}.", route.model),
        Decision::Background => format!("Run {} in the background.", route.model),
        _ => "Not known.".into(),
    };
    view! { <div class="decision" role="status">{paragraph("conclusion", &words)}{paragraph("", &route.reason)}</div> }.into_any()
}

/// The table that a decision rests on, and how earlier predictions fared.
fn estimates(all: &Estimates, address: &Address) -> AnyView {
    let Some(metric) = &all.metric else {
        return card(
            "estimates",
            "What to expect",
            vec![hint("No request matches this period and these filters.")],
        );
    };
    let columns = [
        "Model",
        "p50",
        "p95",
        "Input",
        "Cache",
        "Reasoning budget",
        "n",
        "Errors",
    ];
    let mut table = Table::new("Estimates", &columns);
    let mut counts: Vec<_> = all.estimates.iter().map(|it| it.n).collect();
    counts.sort_unstable();
    // Kinds with at most this many requests are left out. With few kinds, there is no such limit.
    let rare_count = counts.iter().rev().nth(MAX_KINDS);
    for estimate in &all.estimates {
        if rare_count.is_some_and(|&count| estimate.n <= count) {
            continue;
        }
        let model = value_link(
            address,
            "model",
            estimate.model.as_deref().unwrap_or_default(),
        );
        let class = if estimate.tail_ok { "" } else { "few" };
        table.add(class, model, cells(estimate, Unit::of(metric)));
    }
    let mut content = vec![
        table.finish(),
        hint("An estimate takes 20 requests, and grey figures rest on under 100."),
    ];
    if rare_count.is_some() {
        content.push(hint("The rarest kinds of request are not listed."));
    }
    content.extend(all.calibration.iter().map(calibration));
    card(
        "estimates",
        &format!("What to expect. {}", metric_name(metric)),
        content,
    )
}

fn cells(estimate: &Estimate, unit: Unit) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (name, value) in [("p50", estimate.p50), ("p95", estimate.p95)] {
        let is_lower_bound = estimate.lower_bounds.iter().any(|it| it == name);
        cells.push(Cell::number(if estimate.known {
            unit.bounded(value, is_lower_bound)
        } else {
            "too few".into()
        }));
    }
    for label in [
        &estimate.input_bucket,
        &estimate.cache,
        &estimate.reasoning_budget,
    ] {
        cells.push(Cell::number(label.clone().unwrap_or(UNKNOWN.into())));
    }
    cells.extend([estimate.n, estimate.errors].map(|count| Cell::number(thousands(count))));
    cells
}

fn calibration(it: &Calibration) -> AnyView {
    let words = format!(
        "{}: the first token takes {:.2} times what was predicted; {} of {} are within 20%.",
        it.model.as_deref().unwrap_or(NO_VALUE),
        it.ratio.unwrap_or_default(),
        percent(Some(it.close)),
        counted(it.n, "request")
    );
    view! { <p class="verdict">{words}<strong class="bad">{it.drift.then_some(" It has drifted.")}</strong></p> }.into_any()
}
