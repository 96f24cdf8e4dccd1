//! Keeps keys out of all output, even where a server sends one back.

use firstink_core::{Field, Kind, Record};

/// A shorter one is a stand-in such as `none`, and taking it out would only garble the text.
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
    pub fn cleared(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| {
            text.replace(secret, "[key]")
        })
    }

    pub fn clear_from(&self, record: &mut Record) {
        for &field in Field::ALL.iter().filter(|field| field.kind() == Kind::Text) {
            if let Some(text) = record.text(field).map(|text| self.cleared(text)) {
                record.set_text(field, &text);
            }
        }
        if let Some(name) = record
            .entry(Field::Tags, "served_model")
            .map(|name| self.cleared(name))
        {
            record.set_entry(Field::Tags, "served_model", &name);
        }
    }
}
