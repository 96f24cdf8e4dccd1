//! Measures or counts the rows of each group.

use super::memory_use::{GROUP_BYTES, MemoryUse};
use super::numbers::{Numbers, Weights};
use super::scanner::Scanner;
use crate::model::error::QueryError;
use crate::stats::distribution::Distribution;
use crate::table::aggregate::{Aggregate, Aggregation, Measure, Measured};
use crate::table::grouper::{Grouper, Partition};
use crate::table::reader::Reader;

pub struct Aggregator<'a> {
    /// Aggregations that follow each other with the same keys share their groups.
    runs: Vec<Run<'a>>,
    memory: &'a MemoryUse,
    peak_bytes: usize,
}

struct Run<'a> {
    aggregations: &'a [Aggregation],
    grouper: Grouper<'a>,
    /// For each aggregation, its groups by their numbers.
    groups: Vec<Vec<Measured>>,
}

impl<'a> Aggregator<'a> {
    pub fn new(aggregations: &'a [Aggregation], memory: &'a MemoryUse) -> Self {
        let run = |aggregations: &'a [Aggregation]| Run {
            aggregations,
            grouper: Grouper::new(&aggregations[0].keys),
            groups: vec![Vec::new(); aggregations.len()],
        };
        Self {
            runs: aggregations
                .chunk_by(|a, b| a.keys == b.keys)
                .map(run)
                .collect(),
            memory,
            peak_bytes: 0,
        }
    }

    /// Takes one aggregate for each aggregation.
    pub fn merge_into(self, aggregates: &mut [Aggregate]) -> Result<(), QueryError> {
        let mut aggregates = aggregates.iter_mut();
        for run in self.runs {
            let keys = run.grouper.finish();
            for (groups, aggregate) in run.groups.into_iter().zip(&mut aggregates) {
                for (key, measured) in keys.iter().zip(groups) {
                    aggregate.merge(key.clone(), measured)?;
                }
            }
        }
        Ok(())
    }
}

impl Scanner for Aggregator<'_> {
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        let weights = Weights::read(reader)?;
        for run in &mut self.runs {
            let partition = run.grouper.partition(reader, rows)?;
            for (aggregation, groups) in run.aggregations.iter().zip(&mut run.groups) {
                groups.resize_with(run.grouper.group_count(), Measured::default);
                match &aggregation.measure {
                    Some(measure) => measure_rows(reader, measure, &partition, &weights, groups)?,
                    None => count_rows(&partition, &weights, groups),
                }
            }
        }
        let groups = self.runs.iter().flat_map(|run| &run.groups).flatten();
        let bytes = groups.map(|group| group.bytes() + GROUP_BYTES).sum();
        self.memory.update(&mut self.peak_bytes, bytes)
    }
}

fn count_rows(partition: &Partition, weights: &Weights, groups: &mut [Measured]) {
    for (group, rows) in partition.groups() {
        groups[group].others.merge(weights.count(rows));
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
    if values.is_absent() && stand_ins.is_absent() {
        count_rows(partition, weights, groups);
        return Ok(());
    }
    let mut gathered = Vec::new();
    // Adds the rows that have a number, and returns the others.
    let mut add = |distribution: &mut Distribution, numbers: &Numbers, rows: &[u32]| {
        let number_of = numbers.by_row();
        let mut others = Vec::new();
        for (rows, weight) in weights.runs(rows) {
            gathered.clear();
            gathered.extend(rows.iter().map(|&row| number_of(row)));
            if gathered.iter().filter(|number| number.is_nan()).count() > 0 {
                gathered.retain(|number| !number.is_nan());
                others.extend(rows.iter().filter(|&&row| number_of(row).is_nan()));
            }
            distribution.add_all(&gathered, weight, measure.precision);
        }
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
