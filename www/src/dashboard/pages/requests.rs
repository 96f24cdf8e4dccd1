//! Single requests in any order, with those that failed or were given up.

use firstink_analysis::Segment;
use firstink_analysis::dashboard::{Fate, ListedRequest, MAX_LISTED_REQUESTS, RequestList};
use firstink_www::controls::Choice;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::address::Address;
use crate::feed::Feed;
use crate::parts::stack::{kind, segment_name, stack, total_ms};
use crate::parts::table::{Cell, Table};
use crate::parts::{block, card, hint, link, reactive, span, value_link};
use crate::session::Session;
use crate::time::moment;
use crate::words::{UNKNOWN, Unit, counted, duration, metric_name, thousands};

const KINDS: [(&str, &str); 3] = [("", "All"), ("errors", "Errors"), ("gave-up", "Gave up")];

/// The index of each column that sorts, with its name in the parameter `sort`.
const SORTING_COLUMNS: [(usize, &str); 3] = [(0, "value"), (3, "time"), (4, "total")];

pub fn requests(session: Session, feed: Feed) -> Vec<AnyView> {
    let figures = feed.figures::<RequestList>();
    let id = RwSignal::new(String::new());
    let look_up = move |event: SubmitEvent| {
        event.prevent_default();
        session.address().with("request", id.read().trim()).open();
    };
    let kinds = KINDS.map(|(value, words)| (value.to_owned(), words));
    let controls = view! {
        <div class="controls">
            <Choice label="Which requests" class="segments" options=kinds value=session.parameter("show") />
            <form class="menu" on:submit=look_up>
                <label><span>"Id"</span><input name="request" placeholder="of a request or a trace" autocomplete="off" bind:value=id /></label>
                <button class="plain">"Open"</button>
            </form>
        </div>
    };
    vec![
        controls.into_any(),
        reactive(move || Some(list(figures.read().as_ref()?, &session.address()))),
    ]
}

fn list(found: &RequestList, address: &Address) -> AnyView {
    let title = counted(found.matching, "request");
    if found.requests.is_empty() {
        return card(
            "request-list",
            &title,
            vec![hint("None of the requests that match is of this kind.")],
        );
    }
    let columns = [
        &metric_name(&found.metric),
        "Segments",
        "Outcome",
        "Time (UTC)",
        "Lasted",
        "Labels",
    ];
    let mut table = Table::new("Requests", &columns);
    for (index, name) in SORTING_COLUMNS {
        let descending = format!("-{name}");
        let order = if found.sort == descending {
            Some("descending")
        } else if found.sort == name {
            Some("ascending")
        } else {
            None
        };
        let after_click = if found.sort == descending {
            name
        } else {
            &descending
        };
        table.sort_by(index, address.with("sort", after_click).href(), order);
    }
    let unit = Unit::of(&found.metric);
    let width_ms = found
        .requests
        .iter()
        .map(|it| total_ms(&it.segments))
        .fold(0.0, f64::max);
    for request in &found.requests {
        let words = match request.value {
            Some(_) => unit.bounded(request.value, request.is_lower_bound),
            None => "Not measured".into(),
        };
        let name = link("request", &address.with("request", &request.id), &words);
        table.add("", name, cells(request, width_ms, address));
    }
    let content = vec![
        table.finish(),
        block("caption", vec![legend(found), more(found, address)]),
    ];
    card("request-list", &title, content)
}

fn cells(request: &ListedRequest, width_ms: f64, address: &Address) -> Vec<Cell> {
    let outcome = match request.fate {
        Fate::Answered => span("", "Answered"),
        Fate::Failed => span("bad", format!("Error {}", request.error.join(" ")).trim()),
        Fate::BrokeOff => span("bad", "Broke off"),
        Fate::GaveUp => span("caution", "Gave up"),
        Fate::Stopped => span("", "Stopped"),
    };
    let labels = request
        .labels
        .iter()
        .map(|(label, value)| value_link(address, label, value));
    vec![
        Cell::of("wide", stack(&request.segments, width_ms)),
        Cell::of("text", outcome),
        Cell::number(request.start_ms.map_or(UNKNOWN.into(), moment)),
        Cell::number(duration(request.total_ms)),
        Cell::of("text values", labels.collect_view().into_any()),
    ]
}

/// One entry for each colour in the list.
fn legend(found: &RequestList) -> AnyView {
    let mut kinds = Vec::<Segment>::new();
    for segment in found.requests.iter().flat_map(|it| &it.segments) {
        let mut of_kind = segment.clone();
        of_kind.name = kind(segment);
        if kinds.iter().all(|it| it.name != of_kind.name) {
            kinds.push(of_kind);
        }
    }
    block("legend", kinds.iter().map(segment_name).collect())
}

fn more(found: &RequestList, address: &Address) -> AnyView {
    let listed = found.requests.len();
    if listed >= found.matching {
        return ().into_any();
    }
    if listed >= MAX_LISTED_REQUESTS {
        return hint(&format!(
            "These are the first {}. Narrow the period or add a filter for others.",
            thousands(listed)
        ));
    }
    link(
        "button more",
        &address.with("count", &(4 * listed).to_string()),
        "Show more",
    )
}
