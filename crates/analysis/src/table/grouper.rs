//! Sorts the rows of a block by their groups. Each group has a number, which holds across blocks.
//!
//! Within a block, each key is a small code for each row, and the codes of all keys combine into one.
//! So a group is looked up by its labels only once for each block, and not once for each row.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use firstink_core::Field;
use rustc_hash::FxHashMap;

use super::aggregate::{MAX_CELLS, too_many_groups};
use super::block::MAX_BLOCK_ROWS;
use super::reader::Reader;
use super::values::{FIRST_LABEL, Labels, Values};
use crate::model::column::Column;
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

/// Some rows of a block, group by group.
pub struct Partition {
    rows: Vec<u32>,
    /// The number of each group, and where its rows lie.
    groups: Vec<(usize, Range<usize>)>,
}

impl Partition {
    /// The number of each group, with its rows.
    pub fn groups(&self) -> impl Iterator<Item = (usize, &[u32])> {
        self.groups
            .iter()
            .map(|(group, range)| (*group, &self.rows[range.clone()]))
    }
}

/// One key's code for each row of a block.
enum Codes {
    /// All rows have this value.
    Constant(KeyValue),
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

    pub fn partition(
        &mut self,
        reader: &mut Reader,
        rows: &[u32],
    ) -> Result<Partition, QueryError> {
        let keys = self.keys.iter();
        let codes: Vec<_> = keys
            .map(|key| Codes::of(reader, key))
            .collect::<Result<_, _>>()?;
        let (sorted, ranges) = if codes.iter().all(|it| it.count() == 1) {
            (rows.to_vec(), Vec::from_iter(Some(0..rows.len())))
        } else {
            let (combined, count) = combine(&codes, rows);
            sort_by_code(rows, &combined, count)
        };
        // For each key, the numbers of its codes in this block.
        let mut value_numbers: Vec<_> = codes.iter().map(|it| vec![UNKNOWN; it.count()]).collect();
        let mut values = Vec::new();
        let mut groups = Vec::new();
        for range in ranges {
            values.clear();
            for (codes, numbers) in codes.iter().zip(&mut value_numbers) {
                let code = codes.of_row(sorted[range.start]);
                if numbers[code as usize] == UNKNOWN {
                    numbers[code as usize] = self.value_number(codes.value(code));
                }
                values.push(numbers[code as usize]);
            }
            groups.push((self.group_number(&values)?, range));
        }
        Ok(Partition {
            rows: sorted,
            groups,
        })
    }

    fn value_number(&mut self, value: KeyValue) -> u32 {
        let next = self.value_numbers.len() as u32;
        *self.value_numbers.entry(value).or_insert(next)
    }

    fn group_number(&mut self, values: &[u32]) -> Result<usize, QueryError> {
        if let Some(&known) = self.group_numbers.get(values) {
            return Ok(known as usize);
        }
        let next = self.group_numbers.len();
        if next == MAX_CELLS {
            return Err(too_many_groups());
        }
        self.group_numbers.insert(values.into(), next as u32);
        Ok(next)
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
        if let Some(value) = value_of_all_rows(reader, key)? {
            return Ok(Self::Constant(value));
        }
        let values = match key {
            GroupKey::Label(column) => reader.read_as_labels(column)?,
            _ => reader.read(key.column())?,
        };
        let Some(values) = values else {
            return Ok(Self::Constant(KeyValue::None));
        };
        Ok(match key {
            GroupKey::Label(_) if values.labels().is_some_and(Labels::is_constant) => {
                Self::Constant(Self::Labels(values).value(FIRST_LABEL))
            }
            GroupKey::Label(_) => Self::Labels(values),
            GroupKey::Band(_, edges) => Self::of_bands(key, values.numbers(), edges.len()),
            GroupKey::Step { .. } => Self::of_steps(key, values.numbers()),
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
        let mut latest_index = None;
        let mut latest_code = 0;
        let code_of = |&ms: &f64| {
            let index = if ms.is_nan() { None } else { key.index_of(ms) };
            if index != latest_index {
                latest_index = index;
                latest_code = match index {
                    Some(index) => *known.entry(index).or_insert_with(|| {
                        indexes.push(index);
                        indexes.len() as u32 - 1
                    }),
                    None => 0,
                };
            }
            latest_code
        };
        let codes = times.iter().map(code_of).collect();
        Self::Indexes { codes, indexes }
    }

    fn of_row(&self, row: u32) -> u32 {
        self.all().get(row as usize).copied().unwrap_or(0)
    }

    /// The code of each row. The list is empty for a constant, whose code is 0.
    fn all(&self) -> &[u32] {
        match self {
            Self::Constant(_) => &[],
            Self::Labels(values) => values.labels().map_or(&[], |labels| &labels.codes),
            Self::Indexes { codes, .. } => codes,
        }
    }

    fn count(&self) -> usize {
        match self {
            Self::Constant(_) => 1,
            Self::Labels(values) => values.labels().map_or(1, |labels| labels.code_count()),
            Self::Indexes { indexes, .. } => indexes.len(),
        }
    }

    fn value(&self, code: u32) -> KeyValue {
        let value = match self {
            Self::Constant(value) => Some(value.clone()),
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

/// The value that all rows of a block have, if that is known without reading them. Most blocks lie
/// within one step of time, for example.
fn value_of_all_rows(reader: &Reader, key: &GroupKey) -> Result<Option<KeyValue>, QueryError> {
    match key {
        GroupKey::Label(Column::Field(Field::Vantage)) => {
            return Ok(reader.vantage().map(|it| KeyValue::Label(it.name().into())));
        }
        GroupKey::Label(_) => return Ok(None),
        GroupKey::Step { .. } | GroupKey::Band(..) => {}
    }
    let bounds = reader.bounds(key.column())?;
    let index = key.index_of(bounds.least);
    if bounds.least.is_finite() && index == key.index_of(bounds.greatest) {
        Ok(index.map(KeyValue::Index))
    } else {
        Ok(None)
    }
}

/// One code for each row that stands for all its keys' codes, and how many such codes there can be.
fn combine(keys: &[Codes], rows: &[u32]) -> (Vec<u32>, usize) {
    let mut combined = vec![0; rows.len()];
    let mut count = 1;
    for key in keys.iter().filter(|key| key.count() > 1) {
        let codes = key.all();
        let factor = key.count() as u32;
        if rows.len() == codes.len() {
            // When all rows of the block take part, this loop needs no lookup and can be
            // vectorised.
            for (combination, code) in combined.iter_mut().zip(codes) {
                *combination = *combination * factor + code;
            }
        } else {
            for (combination, &row) in combined.iter_mut().zip(rows) {
                *combination = *combination * factor + codes[row as usize];
            }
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

/// A counting sort. Also returns where the rows of each code that occurs lie.
fn sort_by_code(rows: &[u32], codes: &[u32], code_count: usize) -> (Vec<u32>, Vec<Range<usize>>) {
    let mut counts = vec![0_u32; code_count];
    for &code in codes {
        counts[code as usize] += 1;
    }
    let mut next_places = Vec::with_capacity(code_count);
    let mut ranges = Vec::new();
    let mut start = 0;
    for count in counts {
        next_places.push(start);
        if count > 0 {
            ranges.push(start as usize..(start + count) as usize);
        }
        start += count;
    }
    // As with bins, two loops that each look one thing up are quicker than one that looks up both.
    let mut places = vec![0; rows.len()];
    for (place, &code) in places.iter_mut().zip(codes) {
        *place = next_places[code as usize];
        next_places[code as usize] += 1;
    }
    let mut sorted = vec![0; rows.len()];
    for (&place, &row) in places.iter().zip(rows) {
        sorted[place as usize] = row;
    }
    (sorted, ranges)
}
