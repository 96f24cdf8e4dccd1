//! What the dashboard's pages show. Every figure covers the whole period that was asked for.
//!
//! The collector, the demo's simulated week and the worker for dropped files all answer through [`answer`].
//! They are built together with the app, so these routes and types may change with any version.

#![expect(missing_docs, reason = "most fields are named for what they hold")]

mod area;
mod area_weights;
mod arrival;
mod breakdown;
mod comparison;
mod distribution;
mod experiment;
mod explore;
mod group;
mod heat_map;
mod in_memory;
mod labels;
mod overview;
mod question;
mod replays;
mod reply;
mod request_detail;
mod requests;
mod sources;
mod timeline;
mod timings;

pub use area::{Area, Distinction, Distinctions};
pub use arrival::{Arrival, Reception};
pub use comparison::{Compared, Comparison};
pub use experiment::{Arm, ArmVerdict, Experiment, Finding};
pub use explore::Exploration;
pub use group::Group;
pub use heat_map::HeatMap;
pub use in_memory::InMemory;
pub use labels::{LabelValue, LabelValues};
pub use overview::{Overview, PeriodChange};
pub use question::Question;
pub use reply::Reply;
pub use request_detail::{Operation, RequestDetail};
pub use requests::{Fate, ListedRequest, MAX_LISTED_REQUESTS, RequestList};
pub use sources::{Source, Sources};
pub use timeline::Steps;
pub use timings::{Reason, Shortlist, Timing, Timings, can_be_replayed, was_given_up};

use super::estimate::estimate;
use super::slo::standing::slo_standings;
use crate::model::column::Column;
use crate::model::error::{InvalidQuery, QueryError};
use crate::table::ranking::{Order, Ranking};
use crate::table::source::Table;

/// The routes that [`answer`] takes.
pub const ROUTES: [&str; 9] = [
    "overview",
    "explore",
    "area",
    "requests",
    "experiment",
    "sources",
    "labels",
    "routing",
    "slos",
];

/// Answers one of the [`ROUTES`].
pub fn answer(route: &str, question: &Question, table: &dyn Table) -> Result<Reply, QueryError> {
    let query = &question.query;
    let mut reply = match route {
        "overview" => Reply::of(overview::of(query, table)?),
        "explore" => Reply::of(explore::of(query, table)?),
        "area" => Reply::of(area::of(question, table)?),
        "requests" => Reply::of(requests::of(question, table)?),
        "experiment" => Reply::of(experiment::of(question, table)?),
        "sources" => Reply::of(sources::of(query, table)?),
        "labels" => Reply::of(labels::search(question, table)?),
        "routing" => Reply::of(Some(estimate(query, table)?)),
        "slos" => Reply::of(Some(slo_standings(query, table)?)),
        _ => return Err(InvalidQuery(format!("no such route: {route}")).into()),
    };
    reply.has_records = reply.has_records || has_rows(table)?;
    reply.since_ms = query.since_ms;
    reply.until_ms = Some(query.end_ms());
    Ok(reply)
}

fn has_rows(table: &dyn Table) -> Result<bool, QueryError> {
    let any_row = Ranking {
        by: Column::SERIAL,
        order: Order::Descending,
        per: Vec::new(),
        count: 1,
    };
    Ok(!table.rank(&[], &any_row)?.is_empty())
}
