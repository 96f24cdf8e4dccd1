//! Has the shards filter, group and count the rows of `joined`, and merges their answers.

use firstink_analysis::table::{
    Aggregate, Aggregation, Block, BlockBuilder, Column, Count, Derived, Distribution, Filter,
    LabelCounts, Limits, List, MAX_CELLS, MAX_GROUPS, MAX_UNBINNED_VALUES, Measure, Measured,
    Order, Precision, Ranked, Ranking, SegmentSums, TopRows,
};
use firstink_analysis::{QueryError, Table};

use super::binary::Reader;
use super::expression::{self, WEIGHT, read_key, read_number, rows};
use super::shards::Shards;
use super::sql;
use crate::error::ErrorKind;

/// Which part of a [`Measured`] a row belongs to.
const VALUE: u8 = 0;
const STAND_IN: u8 = 1;
const OTHER: u8 = 2;

/// A shard stops past this many groups, which is more than an aggregate takes.
const MAX_PARTS: usize = 3 * MAX_CELLS + 1;

pub struct JoinedTable {
    pub shards: Shards,
    pub limits: Limits,
}

impl JoinedTable {
    fn aggregate_one(
        &self,
        filters: &[Filter],
        aggregation: &Aggregation,
    ) -> Result<Aggregate, ErrorKind> {
        let keys = aliased(expression::keys(&aggregation.keys));
        let mut columns = keys.definitions;
        columns.push(format!(
            "count(), sum({WEIGHT}), sum({WEIGHT} * {WEIGHT}), min({WEIGHT})"
        ));
        // With one key at least, a shard that has no rows sends no group.
        let mut groups = [vec!["is_void".to_owned()], keys.names].concat();
        if let Some(measure) = &aggregation.measure {
            columns.push(measured(measure));
            groups.push("part".into());
        }
        let sql = format!(
            "SELECT {} {} GROUP BY {} LIMIT {MAX_PARTS} \
             SETTINGS max_rows_to_group_by = {MAX_PARTS}, group_by_overflow_mode = 'break'",
            sql::list(columns),
            rows(&self.shards, filters),
            sql::list(groups)
        );
        let mut aggregate = Aggregate::default();
        self.shards.select(&sql, |row, _| {
            let key = read_key(row, &aggregation.keys)?;
            let measured = read_measured(row, aggregation.measure.as_ref())?;
            Ok(aggregate.merge(key, measured)?)
        })?;
        Ok(aggregate)
    }
}

/// Expressions that a statement names once, and then refers to.
struct Aliased {
    definitions: Vec<String>,
    names: Vec<String>,
}

fn aliased(expressions: Vec<String>) -> Aliased {
    let names: Vec<_> = (0..expressions.len())
        .map(|it| format!("key_{it}"))
        .collect();
    let pairs = expressions.iter().zip(&names);
    Aliased {
        definitions: pairs.map(|(it, name)| format!("{it} AS {name}")).collect(),
        names,
    }
}

/// Returns the expressions for a group's part, its largest number, and its numbers with their weights.
fn measured(measure: &Measure) -> String {
    let value = expression::nullable(&measure.value);
    let stand_in = measure
        .stand_in
        .as_ref()
        .map_or(value.clone(), expression::nullable);
    let part = format!(
        "toUInt8(if(isNotNull({value}), {VALUE}, if(isNotNull({stand_in}), {STAND_IN}, {OTHER})))"
    );
    let number = format!("toFloat64(ifNull({value}, ifNull({stand_in}, 0)))");
    let number = format!("assumeNotNull({number})");
    let with_weights = |number: &str| format!("sumMap([{number}], [{WEIGHT}])");
    let kept = match measure.precision {
        Precision::Exact => with_weights(&number),
        Precision::MeanOnly => {
            format!("[sum({number} * {WEIGHT}) / sum({WEIGHT})], [sum({WEIGHT})]")
        }
        // Both ways of keeping the numbers are sent, since only the count shows which of them is whole.
        Precision::Rounded => format!(
            "{}, groupArray({MAX_UNBINNED_VALUES})({number}), groupArray({MAX_UNBINNED_VALUES})({WEIGHT})",
            with_weights(&expression::rounded(&number))
        ),
    };
    format!("{part} AS part, max({number}), {kept}")
}

fn read_measured(row: &mut Reader, measure: Option<&Measure>) -> Result<Measured, ErrorKind> {
    let count = Count {
        n: row.u64()? as usize,
        weight: row.f64()?,
        squares: row.f64()?,
        least_weight: row.f64()?,
    };
    let mut measured = Measured::default();
    let Some(measure) = measure else {
        measured.others = count;
        return Ok(measured);
    };
    let part = row.u8()?;
    let greatest = row.f64()?;
    let mut entries = read_entries(row)?;
    if measure.precision == Precision::Rounded {
        let unrounded = read_entries(row)?;
        if count.n <= MAX_UNBINNED_VALUES {
            entries = unrounded;
        }
    }
    let distribution = Distribution::of(entries, count, greatest, measure.precision);
    match part {
        VALUE => measured.values = distribution,
        STAND_IN => measured.stand_ins = distribution,
        _ => measured.others = count,
    }
    Ok(measured)
}

/// Reads a list of numbers and a list of their weights.
fn read_entries(row: &mut Reader) -> Result<Vec<(f64, f64)>, ErrorKind> {
    let numbers = row.array(Reader::f64)?;
    let weights = row.array(Reader::f64)?;
    Ok(numbers.into_iter().zip(weights).collect())
}

impl Table for JoinedTable {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn aggregate(
        &self,
        filters: &[Filter],
        aggregations: &[Aggregation],
    ) -> Result<Vec<Aggregate>, QueryError> {
        let one = |aggregation| Ok(self.aggregate_one(filters, aggregation)?);
        aggregations.iter().map(one).collect()
    }

    fn count_labels(
        &self,
        filters: &[Filter],
        columns: &[Column],
        containing: &str,
    ) -> Result<Vec<LabelCounts>, QueryError> {
        let is_wanted = match containing {
            "" => "label != ''".to_owned(),
            text => format!("position(lowerUTF8(label), {}) > 0", sql::text(text)),
        };
        let labels = sql::list(columns.iter().map(expression::label));
        let sql = format!(
            "SELECT toUInt32(position), label, count() AS times FROM (SELECT [{labels}] AS labels {}) \
             ARRAY JOIN labels AS label, arrayEnumerate(labels) AS position WHERE {is_wanted} \
             GROUP BY position, label ORDER BY times DESC LIMIT {} BY position",
            rows(&self.shards, filters),
            LabelCounts::KEPT
        );
        let mut all: Vec<_> = columns.iter().map(|_| LabelCounts::default()).collect();
        self.shards.select(&sql, |row, _| {
            // ClickHouse counts positions from 1.
            let index = (row.u32()? as usize).wrapping_sub(1);
            let counts = all.get_mut(index).ok_or(ErrorKind::InvalidReply)?;
            counts.add(&row.text()?, row.u64()?);
            Ok(())
        })?;
        Ok(all)
    }

    fn sum_segments(&self, filters: &[Filter]) -> Result<SegmentSums, QueryError> {
        let sql = format!(
            "SELECT names, count(), sum(weight), sum(weight * weight), min(weight), \
             sumForEach(arrayMap(ms -> ms * weight, items)) \
             FROM (SELECT {} AS names, {} AS class, {WEIGHT} AS weight, {} AS items {}) \
             GROUP BY names, class",
            expression::label(&Column::Names(List::Segments)),
            expression::label(&Column::Derived(Derived::WeightClass)),
            expression::items(List::Segments),
            rows(&self.shards, filters)
        );
        let mut sums = SegmentSums::default();
        self.shards.select(&sql, |row, _| {
            let names = List::parse_names(&row.text()?);
            let count = Count {
                n: row.u64()? as usize,
                weight: row.f64()?,
                squares: row.f64()?,
                least_weight: row.f64()?,
            };
            sums.add(names, count, &row.array(Reader::f64)?);
            Ok(())
        })?;
        Ok(sums)
    }

    fn rank(&self, filters: &[Filter], ranking: &Ranking) -> Result<Vec<Ranked>, QueryError> {
        let keys = aliased(expression::keys(&ranking.per));
        let mut columns = keys.definitions;
        columns.push(format!("{} AS ranked", expression::number(&ranking.by)));
        columns.push(format!("{} AS serial", expression::number(&Column::SERIAL)));
        let direction = match ranking.order {
            Order::Ascending => "ASC",
            Order::Descending => "DESC",
        };
        let count = ranking.count;
        let limit = if keys.names.is_empty() {
            count.to_string()
        } else {
            let max_rows = count.saturating_mul(MAX_GROUPS + 1);
            format!("{count} BY {} LIMIT {max_rows}", sql::list(keys.names))
        };
        let sql = format!(
            "SELECT {} {} ORDER BY ranked {direction}, serial {direction} LIMIT {limit}",
            sql::list(columns),
            rows(&self.shards, filters)
        );
        let mut top = TopRows::new(ranking);
        self.shards.select(&sql, |row, _| {
            let key = read_key(row, &ranking.per)?;
            let ranked = Ranked {
                number: read_number(row)?.unwrap_or(f64::NEG_INFINITY),
                serial: row.f64()? as u64,
            };
            Ok(top.offer(key, &[ranked])?)
        })?;
        Ok(top.finish())
    }

    fn select(&self, filters: &[Filter], columns: &[Column]) -> Result<Block, QueryError> {
        let expression = |column: &Column| match column {
            Column::Names(list) => format!(
                "{}, {}",
                expression::nullable(column),
                expression::items(*list)
            ),
            _ => expression::nullable(column),
        };
        let list = sql::list(columns.iter().map(expression));
        let sql = format!("SELECT {list} {}", rows(&self.shards, filters));
        let mut builder = BlockBuilder::default();
        self.shards.select(&sql, |row, _| {
            for column in columns {
                read_cell(row, column, &mut builder)?;
            }
            builder.end_row();
            Ok(())
        })?;
        Ok(builder.finish())
    }
}

/// The names of a list are followed by the array of its items.
fn read_cell(
    row: &mut Reader,
    column: &Column,
    builder: &mut BlockBuilder,
) -> Result<(), ErrorKind> {
    if column.is_numeric() {
        if let Some(number) = row.nullable(Reader::f64)? {
            builder.set_number(column, number);
        }
    } else if let Some(label) = row.nullable(Reader::text)? {
        builder.set_label(column, &label);
    }
    match column {
        Column::Names(List::Tags) => {
            for (index, value) in row.array(Reader::text)?.iter().enumerate() {
                builder.set_label(&Column::Item(List::Tags, index), value);
            }
        }
        Column::Names(list) => {
            for (index, number) in row.array(Reader::f64)?.into_iter().enumerate() {
                builder.set_number(&Column::Item(*list, index), number);
            }
        }
        _ => {}
    }
    Ok(())
}
