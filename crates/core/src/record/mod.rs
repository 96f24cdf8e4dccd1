//! One flat record per answer and vantage point.

mod field;
mod value;

pub use field::{Field, Kind, Role};
pub use value::{Beat, Outcome, Span, SpanKind, Value};

/// The `v` of the records that this version writes.
pub const FORMAT_VERSION: u32 = 1;

/// The longest label, id or tag.
pub const MAX_TEXT_BYTES: usize = 256;

/// The most entries in `tags`.
pub const MAX_TAGS: usize = 16;

/// The most entries in `rhythm`.
pub const MAX_BEATS: usize = 200;

/// The fields that are known about one answer. A field that is not set is null.
///
/// ```
/// use firstink_core::{Field, Record};
///
/// let mut record = Record::default();
/// record.set_text(Field::Model, "small-1");
/// record.measure(Field::FirstTokenMs, Some(412.34));
/// record.set_entry(Field::Tags, "team", "search");
///
/// assert_eq!(record.text(Field::Model), Some("small-1"));
/// assert_eq!(record.number(Field::FirstTokenMs), Some(412.3));
/// assert_eq!(record.entry(Field::Tags, "team"), Some("search"));
/// assert_eq!(record.number(Field::TotalMs), None);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// Sorted by field.
    values: Vec<(Field, Value)>,
}

impl Record {
    /// The fields that are set, in the order of [`Field::ALL`].
    pub fn iter(&self) -> impl Iterator<Item = (Field, &Value)> {
        self.values.iter().map(|(field, value)| (*field, value))
    }

    /// The value of a field.
    pub fn get(&self, field: Field) -> Option<&Value> {
        let index = self.position(field).ok()?;
        let (_, value) = self.values.get(index)?;
        Some(value)
    }

    /// The value of a numeric field.
    pub fn number(&self, field: Field) -> Option<f64> {
        match self.get(field)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The value of a text field.
    pub fn text(&self, field: Field) -> Option<&str> {
        match self.get(field)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// One entry of a map field.
    pub fn entry(&self, field: Field, key: &str) -> Option<&str> {
        match self.get(field)? {
            Value::Map(map) => map
                .iter()
                .find(|(name, _)| name == key)
                .map(|(_, value)| value.as_str()),
            _ => None,
        }
    }

    /// How the answer ended.
    pub fn outcome(&self) -> Option<Outcome> {
        Outcome::named(self.text(Field::Outcome)?)
    }

    /// The entries of `rhythm`.
    pub fn rhythm(&self) -> &[Beat] {
        match self.get(Field::Rhythm) {
            Some(Value::Rhythm(beats)) => beats,
            _ => &[],
        }
    }

    /// Sets a field, without checking that it can hold the value.
    pub fn set(&mut self, field: Field, value: Value) {
        match self.position(field) {
            Ok(index) => self.values[index].1 = value,
            Err(index) => self.values.insert(index, (field, value)),
        }
    }

    /// Sets a numeric field. A number that the field cannot hold is left out, so that what a stream
    /// or an app claims can never make the record invalid.
    pub fn set_number(&mut self, field: Field, number: f64) {
        if field.kind().holds(number) {
            self.set(field, Value::Number(number));
        }
    }

    /// Sets a measured figure, rounded to a tenth: no browser's clock is finer. `None` does nothing.
    pub fn measure(&mut self, field: Field, figure: Option<f64>) {
        if let Some(figure) = figure {
            self.set_number(field, tenths(figure));
        }
    }

    /// Sets a text field, cut to [`MAX_TEXT_BYTES`]. An empty text does nothing.
    pub fn set_text(&mut self, field: Field, text: &str) {
        if !text.is_empty() {
            self.set(field, Value::Text(truncated(text)));
        }
    }

    /// Sets one entry of a map field, cut to [`MAX_TEXT_BYTES`]. Tags past [`MAX_TAGS`] are left out.
    pub fn set_entry(&mut self, field: Field, key: &str, value: &str) {
        let mut map = match self.remove(field) {
            Some(Value::Map(map)) => map,
            _ => Vec::new(),
        };
        let key = truncated(key);
        let value = truncated(value);
        let is_full = field == Field::Tags && map.len() >= MAX_TAGS;
        match map.iter_mut().find(|(name, _)| *name == key) {
            Some((_, old)) => *old = value,
            None if is_full => {}
            None => map.push((key, value)),
        }
        self.set(field, Value::Map(map));
    }

    /// Makes a field null and says why.
    pub fn set_missing(&mut self, field: Field, reason: &str) {
        self.remove(field);
        self.set_entry(Field::Missing, field.name(), reason);
    }

    /// Makes a field null and returns what it held.
    pub fn remove(&mut self, field: Field) -> Option<Value> {
        let index = self.position(field).ok()?;
        let (_, value) = self.values.remove(index);
        Some(value)
    }

    /// Takes over every field of `other`. Maps are merged entry by entry.
    pub fn merge(&mut self, other: &Self) {
        for (field, value) in other.iter() {
            match value {
                Value::Map(map) => {
                    for (key, value) in map {
                        self.set_entry(field, key, value);
                    }
                }
                value => self.set(field, value.clone()),
            }
        }
    }

    /// The index of a field in `values`, or as the error the index at which it would be inserted.
    fn position(&self, field: Field) -> Result<usize, usize> {
        self.values
            .binary_search_by_key(&field, |(field, _)| *field)
    }
}

/// Rounds to a tenth, as the times of a record are.
pub fn tenths(number: f64) -> f64 {
    (number * 10.0 + 0.5).floor() / 10.0
}

fn truncated(text: &str) -> String {
    text.get(..text.floor_char_boundary(MAX_TEXT_BYTES))
        .unwrap_or_default()
        .to_owned()
}
