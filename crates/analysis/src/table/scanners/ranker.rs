//! Keeps the first rows of each group.

use super::memory_use::{GROUP_BYTES, MemoryUse};
use super::numbers::Numbers;
use super::scanner::Scanner;
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::table::grouper::Grouper;
use crate::table::ranking::{Order, Ranked, Ranking, TopRows};
use crate::table::reader::Reader;

const RANKED_AT_ONCE: usize = 256;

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
    /// The blocks come in the order of their best numbers, so once one is out of reach, all later
    /// ones are.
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
            // The rows are taken in batches, because fewer rows are within reach after each batch.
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
                    self.ranking.keep_first(&mut self.groups[group]);
                }
            }
        }
        let bytes = |rows: &Vec<Ranked>| rows.capacity() * size_of::<Ranked>() + GROUP_BYTES;
        let bytes = self.groups.iter().map(bytes).sum();
        self.memory.update(&mut self.peak_bytes, bytes)
    }
}
