//! The gaps between reads, in bounded memory.

use crate::record::{Field, Record};

#[derive(Clone, Default)]
pub(super) struct Gaps {
    /// A histogram: each entry is a gap and how often it came, sorted by gap. Gaps are in tenths of
    /// a millisecond and rounded to three digits, so there are at most 900 for each power of ten.
    counts: Vec<(u32, u32)>,
    total: u32,
    max_ms: f64,
    stalls: u32,
    stalled_ms: f64,
}

impl Gaps {
    pub fn add(&mut self, gap_ms: f64, stall_ms: f64) {
        let tenths = rounded_tenths(gap_ms);
        let index = self.counts.partition_point(|(other, _)| *other < tenths);
        match self.counts.get_mut(index) {
            Some((other, count)) if *other == tenths => *count = count.saturating_add(1),
            _ => self.counts.insert(index, (tenths, 1)),
        }
        self.total = self.total.saturating_add(1);
        self.max_ms = self.max_ms.max(gap_ms);
        if gap_ms > stall_ms {
            self.stalls = self.stalls.saturating_add(1);
            self.stalled_ms += gap_ms;
        }
    }

    pub fn write_to(&self, record: &mut Record) {
        record.set_number(Field::Stalls, self.stalls.into());
        record.measure(Field::StalledMs, Some(self.stalled_ms));
        if self.total > 0 {
            record.measure(Field::GapP50Ms, Some(self.percentile(0.5)));
            record.measure(Field::GapP95Ms, Some(self.percentile(0.95)));
            record.measure(Field::GapMaxMs, Some(self.max_ms));
        }
    }

    fn percentile(&self, share: f64) -> f64 {
        let rank = share * f64::from(self.total - 1);
        let low = self.at_rank(rank.floor());
        let high = self.at_rank(rank.ceil());
        (low + (high - low) * (rank - rank.floor())).min(self.max_ms)
    }

    fn at_rank(&self, mut rank: f64) -> f64 {
        for &(tenths, count) in &self.counts {
            rank -= f64::from(count);
            if rank < 0.0 {
                return f64::from(tenths) / 10.0;
            }
        }
        self.max_ms
    }
}

/// A gap in tenths of a millisecond, rounded to three significant digits.
fn rounded_tenths(gap_ms: f64) -> u32 {
    let tenths = gap_ms * 10.0;
    let mut unit = 1.0;
    while tenths >= unit * 1000.0 && unit < 1e7 {
        unit *= 10.0;
    }
    ((tenths / unit + 0.5).floor() * unit) as u32
}
