//! What one thread does with the rows of each block, for each of a table's questions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::aggregate::{Aggregate, Aggregation, Measure, Measured, too_large};
use super::block::Block;
use super::builder::BlockBuilder;
use super::common::LabelCounts;
use super::grouper::{Grouper, Partition};
use super::ranking::{Order, Ranked, Ranking, TopRows};
use super::reader::Reader;
use super::segment_sums::SegmentSums;
use super::values::Values;
use crate::model::column::{Column, List};
use crate::model::error::QueryError;
use crate::model::group_key::GroupKey;
use crate::stats::count::Count;
use crate::stats::distribution::Distribution;

/// What a group takes beside its values: its key, and its place in two maps.
const GROUP_BYTES: usize = 300;

const RANKED_AT_ONCE: usize = 256;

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

/// A column of numbers, which the block may lack.
struct Numbers(Option<Arc<Values>>);

impl Numbers {
    fn read(reader: &mut Reader, column: Option<&Column>) -> Result<Self, QueryError> {
        let values = column.map(|column| reader.read(column)).transpose()?;
        Ok(Self(values.flatten()))
    }

    /// A function that gives a row's number, or NaN.
    fn by_row(&self) -> impl Fn(u32) -> f64 + Copy {
        let numbers = self.0.as_deref().map_or(&[][..], Values::numbers);
        |row| numbers.get(row as usize).copied().unwrap_or(f64::NAN)
    }
}

/// The weight of each row of a block. It is empty if all weigh 1.
struct Weights(Vec<f64>);

impl Weights {
    fn read(reader: &mut Reader) -> Result<Self, QueryError> {
        let rates = reader.read(&Column::SAMPLE_RATE)?;
        let rates = rates.as_deref().map_or(&[][..], Values::numbers);
        let weight = |&rate: &f64| if rate.is_nan() { 1.0 } else { 1.0 / rate };
        Ok(Self(rates.iter().map(weight).collect()))
    }

    #[inline]
    fn of(&self, row: u32) -> f64 {
        self.0.get(row as usize).copied().unwrap_or(1.0)
    }

    fn count(&self, rows: &[u32]) -> Count {
        let mut count = Count::default();
        if self.0.is_empty() && !rows.is_empty() {
            return Count::of(rows.len(), 1.0);
        }
        for &row in rows {
            count.merge(Count::of(1, self.of(row)));
        }
        count
    }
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
        let weights = Weights::read(reader)?;
        for (index, aggregation) in self.aggregations.iter().enumerate() {
            let partition = self.groupers[index].partition(reader, rows)?;
            let groups = &mut self.groups[index];
            groups.resize_with(self.groupers[index].group_count(), Measured::default);
            match &aggregation.measure {
                Some(measure) => measure_rows(reader, measure, &partition, &weights, groups)?,
                None => {
                    for (group, rows) in partition.groups() {
                        groups[group].others.merge(weights.count(rows));
                    }
                }
            }
        }
        let groups = self.groups.iter().flatten();
        let bytes = groups.map(|group| group.bytes() + GROUP_BYTES).sum();
        self.memory.update(&mut self.peak_bytes, bytes)
    }
}

fn measure_rows(
    reader: &mut Reader,
    measure: &Measure,
    partition: &Partition,
    weights: &Weights,
    groups: &mut [Measured],
) -> Result<(), QueryError> {
    let values = Numbers::read(reader, Some(&measure.value))?;
    let stand_ins = Numbers::read(reader, measure.stand_in.as_ref())?;
    // Adds the rows that have a number, and returns the others.
    let add = |distribution: &mut Distribution, numbers: &Numbers, rows: &[u32]| {
        let number_of = numbers.by_row();
        let mut others = Vec::new();
        let pairs = rows.iter().filter_map(|&row| {
            let number = number_of(row);
            if number.is_nan() {
                others.push(row);
                return None;
            }
            Some((number, weights.of(row)))
        });
        distribution.add_all(pairs, measure.precision);
        others
    };
    for (group, rows) in partition.groups() {
        let group = &mut groups[group];
        let without_value = add(&mut group.values, &values, rows);
        if !without_value.is_empty() {
            let others = add(&mut group.stand_ins, &stand_ins, &without_value);
            group.others.merge(weights.count(&others));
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
            if labels.is_constant() {
                by_code[1] = rows.len() as u64;
            } else {
                for &row in rows {
                    by_code[labels.codes[row as usize] as usize] += 1;
                }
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
        let weights = Weights::read(reader)?;
        let keys = [GroupKey::Label(Column::Names(List::Segments))];
        let mut grouper = Grouper::new(&keys);
        let partition = grouper.partition(reader, rows)?;
        let lists = grouper.finish();
        for (group, rows) in partition.groups() {
            let names = List::parse_names(lists[group][0].label().unwrap_or_default());
            let mut sums = Vec::new();
            for index in 0..names.len() {
                let items = Numbers::read(reader, Some(&Column::Item(List::Segments, index)))?;
                let ms_of = items.by_row();
                sums.push(rows.iter().map(|&row| ms_of(row) * weights.of(row)).sum());
            }
            self.sums.add(names, weights.count(rows).weight, &sums);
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
        let partition = self.grouper.partition(reader, rows)?;
        self.groups
            .resize_with(self.grouper.group_count(), Vec::new);
        let numbers = Numbers::read(reader, Some(&self.ranking.by))?;
        let serials = Numbers::read(reader, Some(&Column::SERIAL))?;
        let number_of = numbers.by_row();
        let serial_of = serials.by_row();
        for (group, rows) in partition.groups() {
            // After each cut, fewer rows are within reach.
            for some in rows.chunks(self.ranking.count.max(RANKED_AT_ONCE)) {
                let ranked = some.iter().map(|&row| Ranked {
                    number: number_of(row).max(f64::NEG_INFINITY),
                    serial: serial_of(row) as u64,
                });
                let more: Vec<_> = ranked
                    .filter(|it| !self.is_out_of_reach(group, it.number))
                    .collect();
                if !more.is_empty() {
                    self.groups[group].extend(more);
                    self.ranking.cut(&mut self.groups[group]);
                }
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
