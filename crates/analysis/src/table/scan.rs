//! Answers a table's questions by going through its blocks, on several threads where there are any.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::aggregate::{Aggregate, Aggregation};
use super::block::Block;
use super::builder::BlockBuilder;
use super::label_counts::LabelCounts;
use super::ranking::{Order, Ranked, Ranking, TopRows};
use super::reader::Reader;
use super::scanners::aggregator::Aggregator;
use super::scanners::label_counter::LabelCounter;
use super::scanners::memory_use::MemoryUse;
use super::scanners::pair::Pair;
use super::scanners::ranker::Ranker;
use super::scanners::scanner::Scanner;
use super::scanners::segment_adder::SegmentAdder;
use super::scanners::selector::Selector;
use super::segment_sums::SegmentSums;
use super::selection::{may_pass, passing};
use super::source::{Blocks, Limits, Subset, Table};
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::stats::sorting::Sorting;

impl<B: Blocks> Table for B {
    fn limits(&self) -> Limits {
        Blocks::limits(self)
    }

    fn aggregate(
        &self,
        filters: &[Filter],
        aggregations: &[Aggregation],
    ) -> Result<Vec<Aggregate>, QueryError> {
        let memory = MemoryUse::new(Blocks::limits(self).bytes);
        let start = || Aggregator::new(aggregations, &memory);
        let mut aggregates: Vec<_> = aggregations.iter().map(|_| Aggregate::default()).collect();
        for aggregator in scan(self, &all_blocks(self), filters, start)? {
            aggregator.merge_into(&mut aggregates)?;
        }
        Ok(aggregates)
    }

    fn count_labels(
        &self,
        filters: &[Filter],
        columns: &[Column],
        containing: &str,
    ) -> Result<Vec<LabelCounts>, QueryError> {
        let start = || LabelCounter::new(columns, containing);
        let mut all = start().counts;
        for counter in scan(self, &all_blocks(self), filters, start)? {
            for (sum, counts) in all.iter_mut().zip(counter.counts) {
                sum.merge(counts);
            }
        }
        Ok(all)
    }

    fn sum_segments(&self, filters: &[Filter]) -> Result<SegmentSums, QueryError> {
        let mut all = SegmentSums::default();
        for adder in scan(self, &all_blocks(self), filters, SegmentAdder::default)? {
            all.merge(adder.sums);
        }
        Ok(all)
    }

    fn rank(&self, filters: &[Filter], ranking: &Ranking) -> Result<Vec<Ranked>, QueryError> {
        let memory = MemoryUse::new(Blocks::limits(self).bytes);
        let order = most_promising_first(self, filters, ranking)?;
        let mut top = TopRows::new(ranking);
        for ranker in scan(self, &order, filters, || Ranker::new(ranking, &memory))? {
            ranker.offer_to(&mut top)?;
        }
        Ok(top.finish())
    }

    fn select(&self, filters: &[Filter], columns: &[Column]) -> Result<Block, QueryError> {
        let memory = MemoryUse::new(Blocks::limits(self).bytes);
        let mut all = BlockBuilder::default();
        let start = || Selector::new(columns, &memory);
        for selector in scan(self, &all_blocks(self), filters, start)? {
            selector.append_to(&mut all);
        }
        Ok(all.finish())
    }

    fn aggregate_and_select(
        &self,
        filters: &[Filter],
        aggregations: &[Aggregation],
        subset: &Subset,
    ) -> Result<(Vec<Aggregate>, Block), QueryError> {
        let memory = MemoryUse::new(Blocks::limits(self).bytes);
        let start = || Pair {
            aggregator: Aggregator::new(aggregations, &memory),
            selector: Selector::new(&subset.columns, &memory),
            filter: &subset.filter,
        };
        let mut aggregates: Vec<_> = aggregations.iter().map(|_| Aggregate::default()).collect();
        let mut selected = BlockBuilder::default();
        for pair in scan(self, &all_blocks(self), filters, start)? {
            pair.aggregator.merge_into(&mut aggregates)?;
            pair.selector.append_to(&mut selected);
        }
        Ok((aggregates, selected.finish()))
    }
}

fn all_blocks(blocks: &dyn Blocks) -> Vec<usize> {
    (0..blocks.block_count()).collect()
}

/// Orders the blocks by their best number. Once the first blocks have given enough rows, the others
/// need not be read.
fn most_promising_first(
    blocks: &dyn Blocks,
    filters: &[Filter],
    ranking: &Ranking,
) -> Result<Vec<usize>, QueryError> {
    let mut ranked = Vec::new();
    for block in 0..blocks.block_count() {
        if !may_pass(&Reader::new(blocks, block), filters)? {
            continue;
        }
        let bounds = blocks.bounds(block, &ranking.by)?;
        let rank = match ranking.order {
            Order::Ascending => bounds.least,
            Order::Descending => -bounds.greatest,
        };
        ranked.push((rank, block));
    }
    ranked.order_by(|a, b| a.0.total_cmp(&b.0));
    Ok(ranked.into_iter().map(|(_, block)| block).collect())
}

/// Each thread has a scanner of its own, and takes the next block whenever it is free.
fn scan<S: Scanner + Send>(
    blocks: &dyn Blocks,
    order: &[usize],
    filters: &[Filter],
    start: impl Fn() -> S + Sync,
) -> Result<Vec<S>, QueryError> {
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::new());
    blocks.on_each_thread(&|| {
        let mut scanner = start();
        let result = scan_next_blocks(blocks, order, &next, filters, &mut scanner);
        if result.is_err() {
            // The other threads then find no block left.
            next.store(order.len(), Relaxed);
        }
        let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
        results.push(result.map(|()| scanner));
    });
    let results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.into_iter().collect()
}

fn scan_next_blocks(
    blocks: &dyn Blocks,
    order: &[usize],
    next: &AtomicUsize,
    filters: &[Filter],
    scanner: &mut dyn Scanner,
) -> Result<(), QueryError> {
    while let Some(&block) = order.get(next.fetch_add(1, Relaxed)) {
        let mut reader = Reader::new(blocks, block);
        if scanner.is_done(&reader)? {
            break;
        }
        let rows = passing(&mut reader, filters)?;
        if !rows.is_empty() {
            scanner.take(&mut reader, &rows)?;
        }
    }
    Ok(())
}
