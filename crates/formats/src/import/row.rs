//! A row whose values are asked for by name: a JSON object, or a sheet's row under its header.

use std::borrow::Cow;

use serde_json::Value;

use super::locale::{Locale, NumberKind};
use super::words::{is_blank, parse_bool};
use crate::column_name::is_same_name;

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub json: &'a Value,
    pub locale: &'a Locale,
}

impl Row<'_> {
    /// The value at `path` as a sheet would show it. It is never empty.
    pub fn text(&self, path: &str) -> Option<String> {
        let text = match &*find(self.json, path)? {
            Value::Null => return None,
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        Some(text).filter(|text| !text.is_empty())
    }

    /// Whether the value at `path` is this word, in any case.
    pub fn says(&self, path: &str, word: &str) -> bool {
        self.text(path)
            .is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    pub fn is_true(&self, path: &str) -> bool {
        self.text(path)
            .is_some_and(|text| parse_bool(&text) == Some(true))
    }

    pub fn number(&self, path: &str) -> Result<Option<f64>, String> {
        self.parse(path, |text| {
            let quantity = self.locale.number(text, NumberKind::Decimal)?;
            Ok(quantity.number)
        })
    }

    /// The date and time at `path`, in Unix ms.
    pub fn timestamp(&self, path: &str) -> Result<Option<f64>, String> {
        self.parse(path, |text| self.locale.timestamp(text))
    }

    fn parse(
        &self,
        path: &str,
        parse: impl Fn(&str) -> Result<f64, &'static str>,
    ) -> Result<Option<f64>, String> {
        let Some(text) = self.text(path).filter(|text| !is_blank(text)) else {
            return Ok(None);
        };
        parse(&text)
            .map(Some)
            .map_err(|cause| format!("`{path}` {cause}"))
    }
}

/// The value at a path such as `usage.input` or `choices.0.ms`. Case, spaces and underscores make no
/// difference. The path may also be one key, as in a flattened export, or lead into a text that holds JSON.
pub fn find<'a>(json: &'a Value, path: &str) -> Option<Cow<'a, Value>> {
    if let Some(value) = child(json, path) {
        return Some(Cow::Borrowed(value));
    }
    path.match_indices('.').find_map(|(dot, _)| {
        let rest = &path[dot + 1..];
        match child(json, &path[..dot])? {
            Value::String(text) => {
                let inner = serde_json::from_str(text).ok()?;
                Some(Cow::Owned(find(&inner, rest)?.into_owned()))
            }
            inner => find(inner, rest),
        }
    })
}

fn child<'a>(json: &'a Value, name: &str) -> Option<&'a Value> {
    match json {
        Value::Array(list) => list.get(name.parse::<usize>().ok()?),
        Value::Object(members) => members.get(name).or_else(|| {
            let (_, value) = members.iter().find(|(key, _)| is_same_name(key, name))?;
            Some(value)
        }),
        _ => None,
    }
}
