//! The values of one column in one block.

use std::collections::HashMap;

/// The code of a row that has no label.
pub const NO_LABEL: u32 = 0;
/// The code of the first label of a column.
pub const FIRST_LABEL: u32 = 1;

/// One value for each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN stands for no value.
    Numbers(Vec<f64>),
    /// Labels.
    Labels(Labels),
}

/// Each different label once, and for each row a code that says which it has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    /// The labels, one after the other.
    pub text: String,
    /// Where in `text` each label ends.
    pub ends: Vec<u32>,
    /// 0 for no label, 1 for the first one, and so on.
    pub codes: Vec<u32>,
}

/// The range of a column's numbers in one block, by which a query can skip that block.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Minus infinity if some row has no number.
    pub least: f64,
    /// Minus infinity if no row has one.
    pub greatest: f64,
}

impl Bounds {
    /// The bounds of a column that has no number.
    pub const EMPTY: Self = Self {
        least: f64::NEG_INFINITY,
        greatest: f64::NEG_INFINITY,
    };
}

impl Values {
    /// Its numbers, of which a column of labels has none.
    pub fn numbers(&self) -> &[f64] {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::Labels(_) => &[],
        }
    }

    /// Its labels, unless it holds numbers.
    pub fn labels(&self) -> Option<&Labels> {
        match self {
            Self::Numbers(_) => None,
            Self::Labels(labels) => Some(labels),
        }
    }

    /// The range of its numbers.
    pub fn bounds(&self) -> Bounds {
        // `max` turns NaN, which stands for no value, into minus infinity.
        let or_least = |number: &f64| number.max(f64::NEG_INFINITY);
        let numbers = || self.numbers().iter().map(or_least);
        Bounds {
            least: numbers().reduce(f64::min).unwrap_or(f64::NEG_INFINITY),
            greatest: numbers().fold(f64::NEG_INFINITY, f64::max),
        }
    }
}

impl Labels {
    /// The label that has this code.
    pub fn label(&self, code: u32) -> Option<&str> {
        let index = (code as usize).checked_sub(1)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text.get(start as usize..self.ends[index] as usize)
    }

    /// How many codes there are, including the code for no label.
    pub fn code_count(&self) -> usize {
        self.ends.len() + 1
    }

    /// Whether all rows have the same label.
    pub(crate) fn is_constant(&self) -> bool {
        self.ends.len() == 1 && !self.codes.contains(&NO_LABEL)
    }

    /// The label of each code, from 0 on.
    pub(crate) fn dictionary(&self) -> impl Iterator<Item = Option<&str>> {
        (0..self.code_count() as u32).map(|code| self.label(code))
    }
}

/// Builds [`Labels`], and gives each new label the next code.
#[derive(Default)]
pub struct LabelsBuilder {
    pub labels: Labels,
    known: HashMap<String, u32>,
}

impl LabelsBuilder {
    pub fn code_of(&mut self, label: &str) -> u32 {
        if let Some(&code) = self.known.get(label) {
            return code;
        }
        self.labels.text.push_str(label);
        self.labels.ends.push(self.labels.text.len() as u32);
        let code = self.labels.ends.len() as u32;
        self.known.insert(label.into(), code);
        code
    }
}

/// Turns the codes of some labels into those of others, and looks each label up only once.
pub struct Recoder<'a> {
    from: &'a Labels,
    /// 0 where the new code is not known yet.
    new_codes: Vec<u32>,
}

impl<'a> Recoder<'a> {
    pub fn new(from: &'a Labels) -> Self {
        Self {
            from,
            new_codes: vec![0; from.code_count()],
        }
    }

    /// The code that the label of a row has in `to`.
    #[inline]
    pub fn code_in(&mut self, to: &mut LabelsBuilder, row: usize) -> u32 {
        let code = self.from.codes[row];
        let new_code = &mut self.new_codes[code as usize];
        if *new_code == 0
            && let Some(label) = self.from.label(code)
        {
            *new_code = to.code_of(label);
        }
        *new_code
    }
}
