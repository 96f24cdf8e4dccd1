//! The analyses, on the table `joined`.

use firstink_analysis::{Judge, Query, Reporter, Request, Row, Sampled};
use firstink_core::Field;
use rustc_hash::FxHashSet;

use super::groups::{Groups, expression, rows, test, value};
use super::lookup::{by_ids, circle};
use super::row::hash;
use super::shards::Shards;
use super::sql;
use crate::Problem;
use crate::engine::{Bulk, id_of};

pub fn report(shards: &Shards, query: &Query, bulk: &Bulk) -> Result<Vec<Row>, Problem> {
    let rows = rows(shards, query, query);
    let is_exact = query.is_exact() || !shards.has_more(bulk.few, &rows)?;
    let query = if is_exact {
        query.clone().exactly()
    } else {
        query.clone()
    };
    let mut reporter = Reporter::new(&query);
    let (splits, fields, metrics) = (Vec::new(), Vec::new(), reporter.metrics());
    let groups = Groups {
        query: &query,
        rows: &rows,
        splits,
        fields,
        metrics,
        is_exact,
    };
    groups.each(shards, |alike, values| reporter.add_alike(&alike, &values))?;
    Ok(reporter.finish())
}

pub fn judge(
    shards: &Shards,
    timed: &Query,
    judge: &mut Judge,
    bulk: &Bulk,
) -> Result<(), Problem> {
    let (query, (metric, limit)) = (judge.query().clone(), judge.limit());
    let (rows, own) = (rows(shards, &query, timed), sql::column(metric));
    // A hidden tab is judged by its first content, and a request that was given up by how long it lasted.
    let is_hidden = format!(
        "position(ifNull(missing, ''), {}) > 0",
        sql::text(r#""first_paint_ms":"hidden""#)
    );
    let with_lead = |mark| {
        [
            format!("toFloat64({mark})"),
            format!("(ifNull(lead_ms, 0) + {mark})"),
        ]
    };
    let values = with_lead("first_content_ms").map(|mark| format!("if({is_hidden}, {mark}, NULL)"));
    let values: Vec<_> = values.into_iter().chain([own]).collect();
    let side = |number: &String| format!("{number} > {0}, {number} < {0}", sql::number(limit));
    let mut splits: Vec<_> = values
        .iter()
        .chain(&with_lead("total_ms"))
        .map(side)
        .collect();
    match judge.windows() {
        Some(windows) => {
            splits.extend(
                windows
                    .starts
                    .iter()
                    .map(|&ms| format!("`time` >= {}", sql::number(ms))),
            );
            splits.push(format!("received > {}", sql::number(windows.settled_ms)));
        }
        None => {
            let is_exact = !shards.has_more(bulk.few, &rows)?;
            splits.extend(values.iter().map(|number| value(number, is_exact)));
            if !is_exact {
                judge.round();
            }
        }
    }
    splits.push(is_hidden);
    let fields = metric.field().into_iter().chain([Field::Missing]).collect();
    let groups = Groups {
        query: &query,
        rows: &rows,
        splits,
        fields,
        metrics: Vec::new(),
        is_exact: true,
    };
    groups.each(shards, |alike, _| judge.add_alike(&alike))
}

pub fn sample(
    shards: &Shards,
    query: &Query,
    fields: &[Field],
    bulk: &Bulk,
) -> Result<(Vec<Request>, f64), Problem> {
    let rows = rows(shards, query, query);
    let share =
        (bulk.few as f64 / shards.total(&format!("SELECT count() {rows}"))? as f64).min(1.0);
    let drawn = format!(
        "{rows} AND request_hash <= {}",
        (share * u64::MAX as f64) as u64
    );
    Ok((requests(shards, &drawn, fields)?, share))
}

/// The slowest of each group, since only the analysis knows which groups count.
pub fn seek_slowest(
    shards: &Shards,
    sampled: &mut Sampled,
    fields: &[Field],
) -> Result<(), Problem> {
    let Some((query, metric)) = sampled.sought() else {
        return Ok(());
    };
    let own = sql::column(metric);
    let tests = sql::all_of(
        sampled
            .required()
            .map(test)
            .into_iter()
            .chain([format!("isNotNull({own})")]),
    );
    let keys = sql::list(query.facets().iter().map(expression));
    let order = format!("ORDER BY {own} DESC LIMIT {} BY {keys}", Sampled::SLOWEST);
    let slow = requests(
        shards,
        &format!("{} AND {tests} {order}", rows(shards, query, query)),
        fields,
    )?;
    sampled.see(&slow);
    Ok(())
}

/// The whole requests of some rows.
fn requests(shards: &Shards, rows: &str, fields: &[Field]) -> Result<Vec<Request>, Problem> {
    let drawn = FxHashSet::from_iter(
        shards.select(&format!("SELECT request_hash {rows}"), |row, _| row.u64())?,
    );
    let outermost = by_ids(shards, &Vec::from_iter(drawn.iter().copied()), fields)?.records;
    let mut requests = circle(shards, outermost, fields)?.join(|_| true);
    requests.retain(|request| drawn.contains(&hash(id_of(&request.records()[0]))));
    Ok(requests)
}
