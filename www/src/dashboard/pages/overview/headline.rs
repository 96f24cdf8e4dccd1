//! The headline figures, each against the period before.

use firstink_analysis::Figures;
use firstink_analysis::dashboard::{Overview, PeriodChange};
use leptos::prelude::*;

use crate::address::Address;
use crate::parts::{card, hint, span, tile, tiles};
use crate::time::period;
use crate::words::{Unit, error_share, metric_name, percent, request_count, slow_end, thousands};

const MARKED: &str = "The median and giving up are marked if their change is more than chance.";

/// Whether a change is known to be for the better or for the worse.
#[derive(Clone, Copy)]
enum Direction {
    Unclear,
    Better,
    Worse,
}

pub fn headline(overview: &Overview, address: &Address) -> AnyView {
    let unit = Unit::of(&overview.metric);
    let slow = slow_end(&overview.metric);
    let change = overview.change.as_ref();
    let has_start = address.has("since");
    let figure = |name: &str, direction: Direction, write: &dyn Fn(&Figures) -> String| {
        let remark = change.map(|it| match (write(&it.now), write(&it.before)) {
            (_, before) if has_start => remark_on(direction, format!("{before} before")),
            (now, before) => remark_on(direction, format!("{now} lately, {before} before")),
        });
        tile(name, write(&overview.figures), remark.into_any())
    };
    let [of_median, of_giving_up] =
        change.map_or([Direction::Unclear; 2], |it| directions(it, slow));
    let all = vec![
        figure("p50", of_median, &|it| unit.percentile(it, "p50")),
        figure(slow, Direction::Unclear, &|it| unit.percentile(it, slow)),
        figure("Gave up", of_giving_up, &|it| percent(it.gave_up_rate)),
        figure("Errors", Direction::Unclear, &|it| {
            percent(Some(error_share(it)))
        }),
        figure("Requests", Direction::Unclear, &|it| {
            thousands(request_count(it))
        }),
    ];
    let remark = match change {
        None => "There is no earlier period to compare with.".into(),
        Some(_) if has_start => {
            format!("“Before” is the equally long period before this one. {MARKED}")
        }
        Some(it) => format!(
            "“Lately” is {}, and “before” the equally long period before that. {MARKED}",
            period(it.since_ms, it.until_ms)
        ),
    };
    let title = format!("{}, at {}", metric_name(&overview.metric), overview.point);
    card("summary", &title, vec![tiles(all), hint(&remark)])
}

/// Of the median, and of the rate of giving up.
fn directions(period: &PeriodChange, slow_end: &str) -> [Direction; 2] {
    let Some(change) = &period.change else {
        return [Direction::Unclear; 2];
    };
    let direction = |is_clear: bool, is_worse: bool| match (is_clear, is_worse) {
        (false, _) => Direction::Unclear,
        (true, false) => Direction::Better,
        (true, true) => Direction::Worse,
    };
    let has_risen = change.p50_low > Some(0.0);
    [
        direction(change.is_clear(), has_risen == (slow_end == "p95")),
        direction(change.is_giving_up_clear(), change.gave_up_rate > Some(0.0)),
    ]
}

fn remark_on(direction: Direction, words: String) -> AnyView {
    match direction {
        Direction::Unclear => span("", &words),
        Direction::Better => span("good", &format!("Better: {words}")),
        Direction::Worse => span("bad", &format!("Worse: {words}")),
    }
}
