//! The headline figures, each against the period before.

use firstink_analysis::dashboard::Overview;
use firstink_analysis::{Change, Figures};
use leptos::prelude::*;

use crate::address::Address;
use crate::parts::{card, hint, span, tile, tiles};
use crate::time::period;
use crate::words::{
    Unit, error_share, metric_name, percent, request_count, tail_percentile, thousands,
};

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
    let slow = tail_percentile(&overview.metric);
    let change = overview.change.as_ref();
    let has_start = address.has("since");
    let figure = |name: &str, direction: Direction, write: &dyn Fn(&Figures) -> String| {
        let remark = change.map(|change| {
            let before = write(&change.before);
            let words = if has_start {
                format!("{before} before")
            } else {
                format!("{} lately, {before} before", write(&change.now))
            };
            remark_on(direction, words)
        });
        tile(name, write(&overview.figures), remark.into_any())
    };
    let difference = change.and_then(|it| it.change.as_ref());
    let of_median = difference.map_or(Direction::Unclear, |it| median_direction(it, slow));
    let of_giving_up = difference.map_or(Direction::Unclear, giving_up_direction);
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

fn median_direction(change: &Change, tail_percentile: &str) -> Direction {
    if !change.is_clear() {
        return Direction::Unclear;
    }
    let has_risen = change.p50_low.is_some_and(|low| low > 0.0);
    let higher_is_worse = tail_percentile == "p95";
    if has_risen == higher_is_worse {
        Direction::Worse
    } else {
        Direction::Better
    }
}

fn giving_up_direction(change: &Change) -> Direction {
    if !change.is_giving_up_clear() {
        return Direction::Unclear;
    }
    if change.gave_up_rate.is_some_and(|rise| rise > 0.0) {
        Direction::Worse
    } else {
        Direction::Better
    }
}

fn remark_on(direction: Direction, words: String) -> AnyView {
    match direction {
        Direction::Unclear => span("", &words),
        Direction::Better => span("good", &format!("Better: {words}")),
        Direction::Worse => span("bad", &format!("Worse: {words}")),
    }
}
