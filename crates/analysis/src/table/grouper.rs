//! Gives each row the number of its group. The numbers hold across blocks.
//!
//! Within a block, each key is a small code for each row, and the codes of all keys combine into one.
//! So a group is looked up by its labels only once for each block, and not once for each row.

use std::collections::HashMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::aggregate::{MAX_CELLS, too_many_groups};
use super::block::MAX_BLOCK_ROWS;
use super::reader::Reader;
use super::values::Values;
use crate::model::error::QueryError;
use crate::model::group_key::{GroupKey, KeyValue};

/// Stands for a number that has not been looked up yet.
const UNKNOWN: u32 = u32::MAX;

pub struct Grouper<'a> {
    keys: &'a [GroupKey],
    /// Every value that a key has had, each with a number.
    value_numbers: HashMap<KeyValue, u32>,
    /// The number of each group, by the numbers of its values.
    group_numbers: FxHashMap<Vec<u32>, u32>,
}

/// One key's code for each row of a block.
enum Codes {
    /// No row has a value.
    Absent,
    Labels(Arc<Values>),
    /// Code 0 is for no index, and each other one is for the index at that place in `indexes`.
    Indexes {
        codes: Vec<u32>,
        indexes: Vec<i64>,
    },
}

impl<'a> Grouper<'a> {
    pub fn new(keys: &'a [GroupKey]) -> Self {
        Self {
            keys,
            value_numbers: HashMap::new(),
            group_numbers: FxHashMap::default(),
        }
    }

    pub fn group_count(&self) -> usize {
        self.group_numbers.len()
    }

    /// The group of each of these rows.
    pub fn assign(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<Vec<u32>, QueryError> {
        let keys = self.keys.iter();
        let codes: Vec<_> = keys
            .map(|key| Codes::of(reader, key))
            .collect::<Result<_, _>>()?;
        let (mut assigned, combination_count) = combine(&codes, rows);
        let mut groups = vec![UNKNOWN; combination_count];
        let mut value_numbers: Vec<_> = codes.iter().map(|it| vec![UNKNOWN; it.count()]).collect();
        for (combination, &row) in assigned.iter_mut().zip(rows) {
            let group = &mut groups[*combination as usize];
            if *group == UNKNOWN {
                *group = self.look_up(&codes, &mut value_numbers, row as usize)?;
            }
            *combination = *group;
        }
        Ok(assigned)
    }

    /// `value_numbers` has, for each key, those of its codes in this block.
    #[cold]
    fn look_up(
        &mut self,
        codes: &[Codes],
        value_numbers: &mut [Vec<u32>],
        row: usize,
    ) -> Result<u32, QueryError> {
        let mut group = Vec::with_capacity(codes.len());
        for (codes, numbers) in codes.iter().zip(value_numbers) {
            let code = codes.all().get(row).copied().unwrap_or(0);
            let number = &mut numbers[code as usize];
            if *number == UNKNOWN {
                let next = self.value_numbers.len() as u32;
                *number = *self.value_numbers.entry(codes.value(code)).or_insert(next);
            }
            group.push(*number);
        }
        let next = self.group_numbers.len();
        if next > MAX_CELLS {
            return Err(too_many_groups());
        }
        Ok(*self.group_numbers.entry(group).or_insert(next as u32))
    }

    /// The values of each group, in the order of their numbers.
    pub fn finish(self) -> Vec<Vec<KeyValue>> {
        let mut values = vec![KeyValue::None; self.value_numbers.len()];
        for (value, number) in self.value_numbers {
            values[number as usize] = value;
        }
        let mut groups = vec![Vec::new(); self.group_numbers.len()];
        for (numbers, group) in self.group_numbers {
            groups[group as usize] = numbers
                .iter()
                .map(|&it| values[it as usize].clone())
                .collect();
        }
        groups
    }
}

impl Codes {
    fn of(reader: &mut Reader, key: &GroupKey) -> Result<Self, QueryError> {
        if let GroupKey::Label(column) = key {
            return Ok(reader
                .read_as_labels(column)?
                .map_or(Self::Absent, Self::Labels));
        }
        let Some(values) = reader.read(key.column())? else {
            return Ok(Self::Absent);
        };
        Ok(match key {
            GroupKey::Band(_, edges) => Self::of_bands(key, values.numbers(), edges.len()),
            _ => Self::of_steps(key, values.numbers()),
        })
    }

    fn of_bands(key: &GroupKey, numbers: &[f64], edge_count: usize) -> Self {
        let code_of = |&number: &f64| match key.index_of(number) {
            Some(index) if !number.is_nan() => index as u32 + 1,
            _ => 0,
        };
        Self::Indexes {
            codes: numbers.iter().map(code_of).collect(),
            indexes: (-1..=edge_count as i64).collect(),
        }
    }

    /// Rows come roughly in the order of time, so most are in the same step as the one before.
    fn of_steps(key: &GroupKey, times: &[f64]) -> Self {
        let mut indexes = vec![0];
        let mut known = FxHashMap::default();
        let mut latest = (None, 0);
        let code_of = |&ms: &f64| {
            let index = key.index_of(ms).filter(|_| !ms.is_nan());
            if index != latest.0 {
                let code = index.map_or(0, |index| {
                    *known.entry(index).or_insert_with(|| {
                        indexes.push(index);
                        indexes.len() as u32 - 1
                    })
                });
                latest = (index, code);
            }
            latest.1
        };
        let codes = times.iter().map(code_of).collect();
        Self::Indexes { codes, indexes }
    }

    /// Empty if no row has a value.
    fn all(&self) -> &[u32] {
        match self {
            Self::Absent => &[],
            Self::Labels(values) => values.labels().map_or(&[], |labels| &labels.codes),
            Self::Indexes { codes, .. } => codes,
        }
    }

    fn count(&self) -> usize {
        match self {
            Self::Absent => 1,
            Self::Labels(values) => values.labels().map_or(1, |labels| labels.code_count()),
            Self::Indexes { indexes, .. } => indexes.len(),
        }
    }

    fn value(&self, code: u32) -> KeyValue {
        let value = match self {
            Self::Labels(values) => values
                .labels()
                .and_then(|labels| labels.label(code))
                .map(|label| KeyValue::Label(label.into())),
            Self::Indexes { indexes, .. } if code > 0 => {
                Some(KeyValue::Index(indexes[code as usize]))
            }
            _ => None,
        };
        value.unwrap_or(KeyValue::None)
    }
}

/// One code for each row that stands for all its keys' codes, and how many such codes there can be.
fn combine(keys: &[Codes], rows: &[u32]) -> (Vec<u32>, usize) {
    let mut combined = vec![0; rows.len()];
    let mut count = 1;
    for key in keys.iter().filter(|key| key.count() > 1) {
        let codes = key.all();
        let factor = key.count() as u32;
        for (combination, &row) in combined.iter_mut().zip(rows) {
            *combination = *combination * factor + codes[row as usize];
        }
        count *= key.count();
        if count > 2 * MAX_BLOCK_ROWS {
            count = renumber(&mut combined);
        }
    }
    (combined, count)
}

/// Numbers the codes that occur from 0 on, and returns how many there are.
fn renumber(codes: &mut [u32]) -> usize {
    let mut new_codes = FxHashMap::default();
    for code in codes {
        let next = new_codes.len() as u32;
        *code = *new_codes.entry(*code).or_insert(next);
    }
    new_codes.len()
}
