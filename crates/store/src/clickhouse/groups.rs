//! Has ClickHouse filter, group and count the rows of `joined`. What comes back is one example of each group.

use firstink_analysis::{Alike, Facet, Metric, Query, Required};
use firstink_core::{Field, Value};

use super::binary::Reader;
use super::row::{self, ALONE};
use super::shards::Shards;
use super::sql;
use crate::Problem;
use crate::engine::{Period, with_margin};

/// Stands for null where an array cannot hold that. No field has such a value.
const NONE: f64 = -1e300;

/// The `FROM` and `WHERE` for the rows that may match a query in the period of `timed`, which is mostly the same.
pub fn rows(shards: &Shards, query: &Query, timed: &Query) -> String {
    let period: Period = timed.period();
    // A record without a time may belong to a request that has one.
    let near = format!("(({}) OR start_s = 0)", sql::near(with_margin(timed)));
    let tests = [near, sql::within("`time`", period)]
        .into_iter()
        .chain(query.required().map(test));
    format!(
        "FROM {} FINAL WHERE NOT is_void AND {}",
        shards.table("joined"),
        sql::all_of(tests)
    )
}

pub fn test(required: Required) -> String {
    match required {
        Required::Text(field, text) => {
            format!("{} = {}", sql::column(field.name()), sql::text(&text))
        }
        Required::Tag(name, text) => format!("{} = {}", tag(&name), sql::text(&text)),
        Required::AtLeast(field, least) => {
            format!("{} >= {}", sql::column(field.name()), sql::number(least))
        }
    }
}

pub fn expression(facet: &Facet) -> String {
    match facet {
        Facet::Field(field) => sql::column(field.name()),
        Facet::Class(name) => sql::column(name),
        Facet::Tag(name) => format!(
            "if(has(tag_names, {}), {}, NULL)",
            sql::text(name),
            tag(name)
        ),
        Facet::Every(ms) => format!("floor(`time` / {})", sql::number(*ms)),
        Facet::Before(ms) => format!("`time` < {}", sql::number(*ms)),
    }
}

/// Empty if there is no such tag.
fn tag(name: &str) -> String {
    format!("tag_values[indexOf(tag_names, {})]", sql::text(name))
}

/// A number that is never null. Unless it is to be exact, it is rounded as a rollup's bins are.
pub fn value(number: &str, is_exact: bool) -> String {
    let own = format!("assumeNotNull({number})");
    let unit = format!("exp10(floor(log10(greatest(abs({own}), 1e-30))) - 2)");
    let step = format!(
        "({unit} * multiIf(abs({own}) < 200 * {unit}, 1, abs({own}) < 500 * {unit}, 2, 5))"
    );
    let kept = if is_exact {
        own
    } else {
        format!("floor({own} / {step} + 0.5) * {step}")
    };
    format!("if(isNull({number}), {}, {kept})", sql::number(NONE))
}

/// A query for groups.
pub struct Groups<'a> {
    pub query: &'a Query,
    /// As [`rows`] gives them.
    pub rows: &'a str,
    /// What tells rows apart beside the query's facets.
    pub splits: Vec<String>,
    /// What an example needs beside its facets and [`Alike::NUMBERS`].
    pub fields: Vec<Field>,
    /// Each group comes with how often it has which value of these.
    pub metrics: Vec<Metric>,
    pub is_exact: bool,
}

/// For each metric: its values, each with a count.
pub type Values = Vec<Vec<(f64, i64)>>;

impl Groups<'_> {
    /// A group may come once from each shard.
    pub fn each(
        self,
        shards: &Shards,
        mut visit: impl FnMut(Alike, Values),
    ) -> Result<(), Problem> {
        let (facets, mut numbers) = (self.query.facets(), Alike::NUMBERS.to_vec());
        let (more, texts): (Vec<Field>, Vec<Field>) =
            self.fields.iter().partition(|field| field.is_numeric());
        numbers.extend(more);
        let shown: Vec<_> = facets
            .iter()
            .filter(|it| matches!(it, Facet::Field(_) | Facet::Tag(_)))
            .collect();
        // One array, so that all numbers are of the same row.
        let example = sql::list(
            numbers
                .iter()
                .map(|field| value(&sql::column(field.name()), true)),
        );
        let counts = |metric| {
            format!(
                "sumMap([{}], [toUInt64(1)])",
                value(&sql::column(metric), self.is_exact)
            )
        };
        let columns = (shown.iter().map(|facet| expression(facet)))
            .chain(
                texts
                    .iter()
                    .map(|field| format!("any({})", sql::column(field.name()))),
            )
            .chain([format!("any([{example}]), place, count()")])
            .chain(self.metrics.iter().map(counts));
        let keys = sql::list(facets.iter().map(expression).chain(self.splits));
        let sql = format!(
            "SELECT {} {} GROUP BY place, {keys}",
            sql::list(columns),
            self.rows
        );

        let read = |row: &mut Reader, _| {
            let mut labels = Vec::new();
            let mut tags = Vec::new();
            for facet in &shown {
                match facet {
                    Facet::Tag(name) => {
                        tags.extend(row.maybe(Reader::text)?.map(|value| (name.clone(), value)))
                    }
                    Facet::Field(field) => labels.push(row::read(row, &[*field])?),
                    _ => {}
                }
            }
            let mut record = row::read(row, &texts)?;
            labels.iter().for_each(|label| record.merge(label));
            record.set(Field::Tags, Value::Map(tags));
            let known = numbers
                .iter()
                .zip(row.array(Reader::f64)?)
                .filter(|(_, number)| *number != NONE);
            known.for_each(|(&field, number)| record.set(field, Value::Number(number)));
            let (place, count) = (Some(row.u8()?).filter(|&place| place != ALONE), row.u64()?);
            let values = self
                .metrics
                .iter()
                .map(|_| counted(row))
                .collect::<Result<_, _>>()?;
            visit(
                Alike::new(record, place.map(usize::from), count as i64),
                values,
            );
            Ok(())
        };
        shards.select(&sql, read).map(drop)
    }
}

fn counted(row: &mut Reader) -> Result<Vec<(f64, i64)>, Problem> {
    let pairs = row
        .array(Reader::f64)?
        .into_iter()
        .zip(row.array(Reader::u64)?);
    Ok(pairs
        .filter(|(value, _)| *value != NONE)
        .map(|(value, count)| (value, count as i64))
        .collect())
}
