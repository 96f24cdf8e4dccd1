//! What the collector was sent since it started, and what it refused.

use firstink_analysis::dashboard::{Arrival, Reception};
use leptos::prelude::*;

use crate::feed::{Feed, Repeat};
use crate::parts::table::{Cell, Table};
use crate::parts::{card, hint, reactive, span};
use crate::session::{DataSource, Session};
use crate::time::moment;
use crate::words::{counted, thousands};

const SINCE_START: &str = "Since this collector started, whatever the period and the filters.";

/// Each card is empty while it has nothing to list.
pub struct ArrivalCards {
    pub refused: AnyView,
    pub accepted: AnyView,
}

pub fn arrivals(session: Session) -> ArrivalCards {
    let parameters =
        Memo::new(move |_| (session.source.get() == DataSource::Collector).then(String::new));
    let all =
        Feed::new(session, "arrivals", Repeat::WhileShown, parameters).figures::<Vec<Arrival>>();
    ArrivalCards {
        refused: reactive(move || refused(all.read().as_ref()?)),
        accepted: reactive(move || accepted(all.read().as_ref()?)),
    }
}

fn sender(arrival: &Arrival) -> AnyView {
    let words = match (&arrival.origin, arrival.route.as_str()) {
        (Some(origin), _) => format!("Pages of {origin}"),
        (None, "/v1/beacon") => "Beacons that an edge or a program sends".into(),
        (None, "/v1/records") => "Edges and servers".into(),
        (None, "/v1/traces") => "Traces over HTTP".into(),
        (None, _) => "Traces over gRPC".into(),
    };
    span("", &words)
}

fn refused(all: &[Arrival]) -> Option<AnyView> {
    let mut table = Table::new("Refusals", &["From", "How many", "Latest (UTC)", "Why"]);
    let mut is_empty = true;
    for arrival in all {
        let count = arrival.count as usize;
        let batches = format!(
            "{} {}",
            thousands(count),
            if count == 1 { "batch" } else { "batches" }
        );
        let (how_many, cause) = match &arrival.reception {
            Reception::Accepted => continue,
            Reception::UnlistedOrigin => (
                batches,
                unlisted(arrival.origin.as_deref().unwrap_or_default()),
            ),
            Reception::Refused(cause) => (batches, format!("Refused: {cause}.")),
            Reception::Unreadable(cause) => (
                counted(count, "record"),
                format!("Could not be read: {cause}."),
            ),
        };
        let cells = vec![
            Cell::number(how_many),
            Cell::number(moment(arrival.latest_ms)),
            Cell::of("wide", cause.into_any()),
        ];
        table.add("", sender(arrival), cells);
        is_empty = false;
    }
    if is_empty {
        return None;
    }
    let content = vec![table.finish(), hint(SINCE_START)];
    Some(card("refused", "Refused, or could not be read", content))
}

/// The origin is not put into a command, since anybody can make one up.
fn unlisted(origin: &str) -> String {
    format!(
        "Refused for their origin. If {origin} is your site, add it to --origins or to origins in the settings, and restart the collector."
    )
}

fn accepted(all: &[Arrival]) -> Option<AnyView> {
    let accepted: Vec<_> = all
        .iter()
        .filter(|it| it.reception == Reception::Accepted)
        .collect();
    if accepted.is_empty() {
        return None;
    }
    let mut table = Table::new("Senders", &["From", "Batches", "Latest (UTC)"]);
    for arrival in &accepted {
        let cells = vec![
            Cell::number(thousands(arrival.count as usize)),
            Cell::number(moment(arrival.latest_ms)),
        ];
        table.add("", sender(arrival), cells);
    }
    let content = vec![table.finish(), hint(SINCE_START)];
    Some(card("senders", "Arriving", content))
}
