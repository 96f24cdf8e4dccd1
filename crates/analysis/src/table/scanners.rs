//! What one thread does with the rows of each block, for each of a table's questions.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::aggregate::{Aggregate, Aggregation, Measure, Measured, too_large};
use super::block::Block;
use super::builder::BlockBuilder;
use super::common::LabelCounts;
use super::grouper::Grouper;
use super::ranking::{Order, Ranked, Ranking, TopRows};
use super::reader::Reader;
use super::segment_sums::SegmentSums;
use super::values::Values;
use crate::model::column::{Column, List};
use crate::model::error::QueryError;
use crate::stats::count::Count;

/// What a group takes beside its values: its key, and its place in two maps.
const GROUP_BYTES: usize = 300;

pub trait Scanner {
    /// Whether neither this block nor any later one can change the result.
    fn is_done(&self, _: &Reader) -> Result<bool, QueryError> {
        Ok(false)
    }

    /// Takes the rows of a block that have passed the filters.
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError>;
}

/// The memory that all threads of a query hold together.
pub struct MemoryUse {
    bytes: AtomicUsize,
    most: usize,
}

impl MemoryUse {
    pub fn new(most: usize) -> Self {
        Self {
            bytes: AtomicUsize::new(0),
            most,
        }
    }

    /// Notes that a thread, which has held `peak` at most, now holds `bytes`.
    fn update(&self, peak: &mut usize, bytes: usize) -> Result<(), QueryError> {
        let more = bytes.saturating_sub(*peak);
        *peak += more;
        if self.bytes.fetch_add(more, Relaxed) + more > self.most {
            return Err(too_large(self.most));
        }
        Ok(())
    }
}

/// The weight of each of these rows.
fn weights(reader: &mut Reader, rows: &[u32]) -> Result<Vec<f64>, QueryError> {
    let Some(rates) = reader.read(&Column::SAMPLE_RATE)? else {
        return Ok(vec![1.0; rows.len()]);
    };
    let rates = rates.numbers();
    let weight = |&row: &u32| match rates[row as usize] {
        rate if rate.is_nan() => 1.0,
        rate => 1.0 / rate,
    };
    Ok(rows.iter().map(weight).collect())
}

/// NaN for a row of a column that the block lacks.
#[inline]
fn number_at(numbers: &[f64], row: u32) -> f64 {
    numbers.get(row as usize).copied().unwrap_or(f64::NAN)
}

pub struct Aggregator<'a> {
    aggregations: &'a [Aggregation],
    groupers: Vec<Grouper<'a>>,
    /// For each aggregation, its groups by their numbers.
    groups: Vec<Vec<Measured>>,
    memory: &'a MemoryUse,
    peak_bytes: usize,
}

impl<'a> Aggregator<'a> {
    pub fn new(aggregations: &'a [Aggregation], memory: &'a MemoryUse) -> Self {
        Self {
            aggregations,
            groupers: aggregations
                .iter()
                .map(|it| Grouper::new(&it.keys))
                .collect(),
            groups: aggregations.iter().map(|_| Vec::new()).collect(),
            memory,
            peak_bytes: 0,
        }
    }

    pub fn merge_into(self, aggregates: &mut [Aggregate]) -> Result<(), QueryError> {
        let own = self.groupers.into_iter().zip(self.groups);
        for (aggregate, (grouper, groups)) in aggregates.iter_mut().zip(own) {
            for (key, measured) in grouper.finish().into_iter().zip(groups) {
                aggregate.merge(key, measured)?;
            }
        }
        Ok(())
    }
}

impl Scanner for Aggregator<'_> {
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        let weights = weights(reader, rows)?;
        for (index, aggregation) in self.aggregations.iter().enumerate() {
            let assigned = self.groupers[index].assign(reader, rows)?;
            let groups = &mut self.groups[index];
            groups.resize_with(self.groupers[index].group_count(), Measured::default);
            match &aggregation.measure {
                Some(measure) => measure_rows(reader, measure, rows, &assigned, &weights, groups)?,
                None => count_rows(&assigned, &weights, groups),
            }
        }
        let groups = self.groups.iter().flatten();
        let bytes = groups.map(|group| group.bytes() + GROUP_BYTES).sum();
        self.memory.update(&mut self.peak_bytes, bytes)
    }
}

fn count_rows(assigned: &[u32], weights: &[f64], groups: &mut [Measured]) {
    for (&group, &weight) in assigned.iter().zip(weights) {
        groups[group as usize].others.merge(Count::of(1, weight));
    }
}

fn measure_rows(
    reader: &mut Reader,
    measure: &Measure,
    rows: &[u32],
    assigned: &[u32],
    weights: &[f64],
    groups: &mut [Measured],
) -> Result<(), QueryError> {
    let values = reader.read(&measure.value)?;
    let values = values.as_deref().map_or(&[][..], Values::numbers);
    let stand_ins = match &measure.stand_in {
        Some(column) => reader.read(column)?,
        None => None,
    };
    let stand_ins = stand_ins.as_deref().map_or(&[][..], Values::numbers);
    for ((&row, &group), &weight) in rows.iter().zip(assigned).zip(weights) {
        let group = &mut groups[group as usize];
        let count = Count::of(1, weight);
        let value = number_at(values, row);
        if !value.is_nan() {
            group.values.add(value, count, measure.precision);
            continue;
        }
        match number_at(stand_ins, row) {
            stand_in if stand_in.is_nan() => group.others.merge(count),
            stand_in => group.stand_ins.add(stand_in, count, measure.precision),
        }
    }
    Ok(())
}

pub struct LabelCounter<'a> {
    columns: &'a [Column],
    pub counts: Vec<LabelCounts>,
}

impl<'a> LabelCounter<'a> {
    pub fn new(columns: &'a [Column]) -> Self {
        Self {
            columns,
            counts: columns.iter().map(|_| LabelCounts::default()).collect(),
        }
    }
}

impl Scanner for LabelCounter<'_> {
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        for (column, counts) in self.columns.iter().zip(&mut self.counts) {
            let values = reader.read_as_labels(column)?;
            let Some(labels) = values.as_deref().and_then(Values::labels) else {
                continue;
            };
            let mut by_code = vec![0; labels.code_count()];
            for &row in rows {
                by_code[labels.codes[row as usize] as usize] += 1;
            }
            for (label, count) in labels.dictionary().zip(by_code) {
                if let Some(label) = label.filter(|label| count > 0 && !label.is_empty()) {
                    counts.add(label, count);
                }
            }
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct SegmentAdder {
    pub sums: SegmentSums,
}

impl Scanner for SegmentAdder {
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        let weights = weights(reader, rows)?;
        let names = reader.names(List::Segments)?;
        let lists = reader.read(&Column::Names(List::Segments))?;
        let codes = lists
            .as_deref()
            .and_then(Values::labels)
            .map(|it| &it.codes);
        let list_of = |row: u32| codes.map_or(0, |codes| codes[row as usize] as usize);

        let mut list_weights = vec![0.0; names.len()];
        for (&row, weight) in rows.iter().zip(&weights) {
            list_weights[list_of(row)] += weight;
        }
        let mut sums = vec![Vec::new(); names.len()];
        for column in reader.item_columns(List::Segments)? {
            let items = reader.read(&column)?;
            let items = items.as_deref().map_or(&[][..], Values::numbers);
            // A list that is too short for this item sums NaN here, which is never read.
            let mut item_sums = vec![0.0; names.len()];
            for (&row, weight) in rows.iter().zip(&weights) {
                item_sums[list_of(row)] += number_at(items, row) * weight;
            }
            for (sums, sum) in sums.iter_mut().zip(item_sums) {
                sums.push(sum);
            }
        }
        for (list, weight) in list_weights.into_iter().enumerate() {
            if weight > 0.0 {
                self.sums.add(names[list].clone(), weight, &sums[list]);
            }
        }
        Ok(())
    }
}

pub struct Ranker<'a> {
    ranking: &'a Ranking,
    grouper: Grouper<'a>,
    /// The first rows so far of each group, in order.
    groups: Vec<Vec<Ranked>>,
    memory: &'a MemoryUse,
    peak_bytes: usize,
}

impl<'a> Ranker<'a> {
    pub fn new(ranking: &'a Ranking, memory: &'a MemoryUse) -> Self {
        Self {
            ranking,
            grouper: Grouper::new(&ranking.per),
            groups: Vec::new(),
            memory,
            peak_bytes: 0,
        }
    }

    pub fn offer_to(self, top: &mut TopRows) -> Result<(), QueryError> {
        for (key, rows) in self.grouper.finish().into_iter().zip(self.groups) {
            top.offer(key, &rows)?;
        }
        Ok(())
    }

    /// Whether a group has enough rows that all come before this number.
    fn is_out_of_reach(&self, group: usize, number: f64) -> bool {
        let rows = self.groups.get(group);
        let last = rows.and_then(|rows| rows.get(self.ranking.count.checked_sub(1)?));
        last.is_some_and(|last| self.ranking.order.is_before(last.number, number))
    }
}

impl Scanner for Ranker<'_> {
    /// The blocks come in the order of their best numbers.
    fn is_done(&self, reader: &Reader) -> Result<bool, QueryError> {
        let bounds = reader.bounds(&self.ranking.by)?;
        let best = match self.ranking.order {
            Order::Ascending => bounds.least,
            Order::Descending => bounds.greatest,
        };
        Ok(self.ranking.per.is_empty() && self.is_out_of_reach(0, best))
    }

    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        let assigned = self.grouper.assign(reader, rows)?;
        self.groups
            .resize_with(self.grouper.group_count(), Vec::new);
        let numbers = reader.read(&self.ranking.by)?;
        let numbers = numbers.as_deref().map_or(&[][..], Values::numbers);
        let serials = reader.read(&Column::SERIAL)?;
        let serials = serials.as_deref().map_or(&[][..], Values::numbers);
        let mut candidates = vec![Vec::new(); self.groups.len()];
        for (&row, group) in rows.iter().zip(assigned) {
            let number = number_at(numbers, row).max(f64::NEG_INFINITY);
            if !self.is_out_of_reach(group as usize, number) {
                let serial = number_at(serials, row) as u64;
                candidates[group as usize].push(Ranked { number, serial });
            }
        }
        for (rows, more) in self.groups.iter_mut().zip(candidates) {
            if !more.is_empty() {
                rows.extend(more);
                self.ranking.cut(rows);
            }
        }
        let bytes = |rows: &Vec<Ranked>| rows.capacity() * size_of::<Ranked>() + GROUP_BYTES;
        let bytes = self.groups.iter().map(bytes).sum();
        self.memory.update(&mut self.peak_bytes, bytes)
    }
}

pub struct Selector<'a> {
    columns: &'a [Column],
    pub builder: BlockBuilder,
}

impl<'a> Selector<'a> {
    pub fn new(columns: &'a [Column]) -> Self {
        Self {
            columns,
            builder: BlockBuilder::default(),
        }
    }
}

impl Scanner for Selector<'_> {
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        let mut columns = self.columns.to_vec();
        for column in self.columns {
            if let Column::Names(list) = column {
                columns.extend(reader.item_columns(*list)?);
            }
        }
        let mut wanted = Block::default();
        for column in columns {
            if let Some(values) = reader.read(&column)? {
                wanted.set(column, values);
            }
        }
        self.builder.append(&wanted, rows);
        Ok(())
    }
}
