//! What sets the requests in an area of the heat map apart from the others.

use firstink_analysis::dashboard::{Area, Distinction, Distinctions, Exploration};
use leptos::prelude::*;

use crate::address::{Address, METRIC, Page, SCOPE};
use crate::charts::heat_map::values_in_words;
use crate::feed::{Feed, Repeat};
use crate::parts::{block, card, hint, label_link, link, paragraph, reactive, span};
use crate::session::Session;
use crate::time::period;
use crate::words::{Unit, counted, percent};

pub fn area(session: Session, figures: Memo<Option<Exploration>>) -> AnyView {
    let parameters = Memo::new(move |_| {
        let address = session.address.read();
        address
            .has("area")
            .then(|| address.query(&[SCOPE, METRIC, &["area"]].concat()))
    });
    let feed = Feed::new(session, "area", Repeat::Never, parameters);
    let found = feed.figures::<Distinctions>();
    reactive(move || {
        let unit = Unit::of(&figures.read().as_ref()?.metric);
        let address = session.address();
        let area = address.get("area").parse::<Area>().ok();
        let content = match (feed.problem(), area, &*found.read()) {
            (Some(cause), ..) => vec![paragraph("problem", &format!("No answer: {cause}."))],
            _ if feed.status.read().is_loading => vec![hint("Comparing…")],
            (_, Some(area), Some(found)) => findings(&area, found, unit, &address),
            _ => vec![hint(
                "Drag across a crowd in the heat map. This then says which labels its requests have more often than the others.",
            )],
        };
        Some(card("area", "What sets an area apart", content))
    })
}

fn findings(area: &Area, found: &Distinctions, unit: Unit, address: &Address) -> Vec<AnyView> {
    let words = format!(
        "{} of {}, {}.",
        counted(found.inside, "request"),
        values_in_words(&area.values, unit),
        period(area.period.start, area.period.end)
    );
    let mut content = vec![paragraph("", &words)];
    if found.inside == 0 {
        return content;
    }
    if found.labels.is_empty() {
        content.push(hint(
            "No label is clearly more common among them than among the other requests.",
        ));
    }
    content.extend(found.labels.iter().map(|it| distinction(it, address)));
    let list = link(
        "button listed",
        &address.on(Page::Requests),
        "List these requests",
    );
    content.push(block("actions", vec![list]));
    content
}

fn distinction(it: &Distinction, address: &Address) -> AnyView {
    let bar = |class: &'static str, share: f64| {
        view! { <i class=class style=format!("width:{:.1}%", share * 100.0)></i> }.into_any()
    };
    let shares = format!(
        "{} here, {} elsewhere",
        percent(Some(it.inside)),
        percent(Some(it.outside))
    );
    let content = vec![
        label_link(address, &it.label, &it.value),
        span("hint", &shares),
        block(
            "bars",
            vec![bar("inside", it.inside), bar("outside", it.outside)],
        ),
    ];
    block("distinction", content)
}
