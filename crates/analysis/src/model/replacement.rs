//! Which of two records with one id is kept.

use std::collections::HashMap;

use firstink_core::{Field, Outcome, Record};

use super::point::Vantage;

/// What [`replaces`] reads of a record.
pub const REPLACEMENT_FIELDS: &[Field] = &[
    Field::Id,
    Field::Vantage,
    Field::Outcome,
    Field::TotalMs,
    Field::FoundBy,
];

/// How sure a record's sender was that the answer was over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finality {
    /// The page was hidden during the answer, and may yet come back.
    Abandoned,
    /// The format has no end that the kit knows, so the text may go on after a long pause.
    Presumed,
    /// The answer was seen to end.
    Final,
}

impl Finality {
    /// The finality of a record.
    pub fn of(record: &Record) -> Self {
        if record.outcome() == Some(Outcome::Abandoned) {
            Self::Abandoned
        } else if record.text(Field::FoundBy) == Some("screen") {
            Self::Presumed
        } else {
            Self::Final
        }
    }
}

/// Of two records with one id, the more final one is kept. If neither is final, the one that has
/// followed the answer for longer is kept. Otherwise the first is.
pub fn replaces(later: &Record, first: &Record) -> bool {
    let rank = |record: &Record| match Finality::of(record) {
        Finality::Final => (Finality::Final, None),
        finality => (finality, record.number(Field::TotalMs)),
    };
    Vantage::of(first) == Vantage::of(later) && rank(later) > rank(first)
}

/// Keeps one record for each id, as a store does.
pub fn distinct(all: impl IntoIterator<Item = Record>) -> Vec<Record> {
    let mut records = Vec::<Record>::new();
    let mut indexes_by_id = HashMap::new();
    for record in all {
        let id = record.text(Field::Id).map(str::to_owned);
        if let Some(&index) = indexes_by_id.get(&id) {
            if replaces(&record, &records[index]) {
                records[index] = record;
            }
        } else {
            indexes_by_id.insert(id, records.len());
            records.push(record);
        }
    }
    records
}
