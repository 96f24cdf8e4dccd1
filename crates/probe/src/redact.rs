//! Keeps keys out of all output, even where a server sends one back.

use firstink_core::{Field, Kind, Record};

/// A shorter key is a placeholder such as `none`, and redacting it would only garble the text.
const MIN_LENGTH: usize = 6;

pub struct Secrets(Vec<String>);

impl<'a> FromIterator<&'a str> for Secrets {
    fn from_iter<I: IntoIterator<Item = &'a str>>(secrets: I) -> Self {
        Self(
            secrets
                .into_iter()
                .filter(|secret| secret.len() >= MIN_LENGTH)
                .map(str::to_owned)
                .collect(),
        )
    }
}

impl Secrets {
    pub fn redact(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.0 {
            text = text.replace(secret, "[key]");
        }
        text
    }

    pub fn redact_record(&self, record: &mut Record) {
        for &field in Field::ALL.iter().filter(|field| field.kind() == Kind::Text) {
            if let Some(text) = record.text(field) {
                let redacted = self.redact(text);
                record.set_text(field, &redacted);
            }
        }
        if let Some(name) = record.entry(Field::Tags, "served_model") {
            let redacted = self.redact(name);
            record.set_entry(Field::Tags, "served_model", &redacted);
        }
    }
}
