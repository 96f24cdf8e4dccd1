//! The labels that name one row of a result.

use std::cmp::Ordering;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::dimension::{Dimension, natural_sort_key};
use crate::model::group_key::KeyValue;

/// Each label's name with its value, in the order of the query. It is written as a map.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group(pub Vec<(String, Option<String>)>);

impl Group {
    /// `key` has one value for each label.
    pub(crate) fn of(labels: &[&Dimension], key: &[KeyValue]) -> Self {
        let named = |(label, value): (&&Dimension, _)| (label.to_string(), label.label(value));
        Self(labels.iter().zip(key).map(named).collect())
    }

    /// Compares two groups in the order in which people expect the rows.
    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        let [own, other] =
            [self, other].map(|it| it.0.iter().map(|(_, value)| natural_sort_key(value)));
        own.cmp(other)
    }

    pub(crate) fn differs_only_in_last(&self, other: &Self) -> bool {
        let others = self.0.len() - 1;
        self.0[..others] == other.0[..others]
    }

    /// The value of its last label.
    pub(crate) fn last(&self) -> Option<&str> {
        self.0.last()?.1.as_deref()
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Group {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

/// Reading into a map would lose the order of the labels.
impl<'de> Visitor<'de> for Group {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("labels with their values")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(label) = map.next_entry()? {
            self.0.push(label);
        }
        Ok(self)
    }
}
