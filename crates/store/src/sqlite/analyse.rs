//! Analyses from all records at once if they are few, from rollups, or from a sweep.

use firstink_analysis::rollup::Coverage;
use firstink_analysis::{Judge, Query, Reporter, Request, Row, Sampled, join};
use rusqlite::Connection;

use super::read::{has_more, has_untimed, latest};
use super::rollup;
use super::sweep::{Matches, Sweep};
use crate::Problem;
use crate::engine::{Bulk, fields, fields_for, with_margin};

/// From rollups if they have its labels and metrics.
pub fn report(connection: &Connection, query: &Query, bulk: &Bulk) -> Result<Vec<Row>, Problem> {
    let sweep = Sweep {
        connection,
        fields: &fields(|field| query.reads(field)),
        bulk,
    };
    let (mut reporter, coverage) = (
        Reporter::new(query),
        Coverage::of(query).filter(|it| !it.spans.is_empty()),
    );
    if let Some(coverage) = coverage
        && has_more(connection, bulk.few, with_margin(query))?
    {
        for edge in &coverage.edges {
            let matches = Matches::find(connection, [Some(edge.start), Some(edge.end)], None)?;
            let is_within =
                |request: &&Request| request.start_ms().is_some_and(|ms| edge.contains(&ms));
            sweep.each(&matches, 1.0, |part| {
                part.iter()
                    .filter(is_within)
                    .for_each(|it| reporter.add(it, 1))
            })?;
        }
        rollup::read(connection, &coverage, &mut reporter, bulk)?;
        return Ok(reporter.finish());
    }
    Ok(
        match few_or_each(sweep, query, |request| reporter.add(request, 1))? {
            Some(requests) => firstink_analysis::report(query, &requests),
            None => reporter.finish(),
        },
    )
}

pub fn judge(
    connection: &Connection,
    query: &Query,
    judges: &mut [Judge],
    bulk: &Bulk,
) -> Result<(), Problem> {
    let sweep = Sweep {
        connection,
        fields: &fields_for(judges),
        bulk,
    };
    let add = |request: &Request| {
        for judge in &mut *judges {
            judge.round();
            judge.add(request);
        }
    };
    if let Some(requests) = few_or_each(sweep, query, add)? {
        judges
            .iter_mut()
            .for_each(|judge| judge.take_all(&requests));
    }
    Ok(())
}

pub fn sample(sweep: Sweep, query: &Query) -> Result<(Vec<Request>, f64), Problem> {
    let matches = matches(sweep.connection, query)?;
    let share = (sweep.bulk.few as f64 / matches.len() as f64).min(1.0);
    Ok((sweep.gather(&matches, share)?, share))
}

pub fn seek_slowest(sweep: Sweep, query: &Query, sampled: &mut Sampled) -> Result<(), Problem> {
    let slow = sampled
        .required()
        .map(|it| Matches::find(sweep.connection, with_margin(query), Some(it)))
        .transpose()?;
    let fewest = match slow {
        Some(slow) if slow.len() <= sweep.bulk.few => slow,
        slow => slow
            .into_iter()
            .fold(matches(sweep.connection, query)?, |a, b| {
                if a.len() < b.len() { a } else { b }
            }),
    };
    sweep.each(&fewest, 1.0, |part| sampled.see(&part))
}

/// Returns the requests that may match if their records are few. Otherwise it hands each to `visit`.
fn few_or_each(
    sweep: Sweep,
    query: &Query,
    mut visit: impl FnMut(&Request),
) -> Result<Option<Vec<Request>>, Problem> {
    // A record without a time is in no period, but its request may be.
    let may_lack_some = query.period() != [None; 2] && has_untimed(sweep.connection)?;
    if !may_lack_some && !has_more(sweep.connection, sweep.bulk.few, with_margin(query))? {
        return Ok(Some(join(latest(
            sweep.connection,
            with_margin(query),
            sweep.fields,
            usize::MAX,
        )?)));
    }
    let matches = matches(sweep.connection, query)?;
    if matches.len() <= sweep.bulk.few {
        return sweep.gather(&matches, 1.0).map(Some);
    }
    sweep
        .each(&matches, 1.0, |part| part.iter().for_each(&mut visit))
        .map(|()| None)
}

/// A request starts when one of its records does, but the record that has a label may be another.
fn matches(connection: &Connection, query: &Query) -> Result<Matches, Problem> {
    let required = query.required().next();
    Matches::find(
        connection,
        if required.is_some() {
            with_margin(query)
        } else {
            query.period()
        },
        required,
    )
}
