//! All that is chosen on the dashboard stands in its address, in the words of the HTTP API.

use leptos::prelude::*;

use crate::controls::Binding;
use crate::route::Page;

/// These are the page's own, and not for the collector.
const OF_PAGE: [&str; 2] = ["request", "line"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address(Vec<(String, String)>);

impl Address {
    pub fn parse(query: &str) -> Self {
        Self(
            form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .collect(),
        )
    }

    /// Empty if it is not there.
    pub fn get(&self, name: &str) -> String {
        self.all(name).next().unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .filter(move |(other, _)| other == name)
            .map(|(_, value)| value.clone())
    }

    /// An empty value removes it.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.0.retain(|(other, _)| other != name);
        self.0
            .extend((!value.is_empty()).then(|| (name.into(), value.into())));
        self
    }

    /// In place of any earlier filter on that label.
    pub fn only(mut self, label: &str, value: &str) -> Self {
        self.0
            .retain(|(name, filter)| name != "where" || filter.split('=').next() != Some(label));
        self.0.push(("where".into(), format!("{label}={value}")));
        self
    }

    pub fn without_filter(mut self, filter: &str) -> Self {
        self.0
            .retain(|(name, other)| name != "where" || other != filter);
        self
    }

    pub fn for_collector(&self) -> String {
        OF_PAGE
            .iter()
            .fold(self.clone(), |address, name| address.with(name, ""))
            .encoded()
    }

    pub fn href(&self) -> String {
        format!(
            "{}{}{}",
            Page::Dashboard.path(),
            if self.0.is_empty() { "" } else { "?" },
            self.encoded()
        )
    }

    pub fn open(&self) {
        let _ = location().set_hash(&self.href());
    }

    fn encoded(&self) -> String {
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&self.0)
            .finish()
    }
}

/// One parameter, for a control. A change of it changes the address.
pub fn parameter(address: Memo<Address>, name: &'static str) -> Binding<String> {
    Binding::new(
        Memo::new(move |_| address.read().get(name)),
        move |value: String| address.get().with(name, &value).open(),
    )
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn a_label_comes_back_from_the_address_as_it_was() {
        let address = Address::parse("where=model%3Da&request=r").only("model", "x&by=y #字");
        assert_eq!(
            Address::parse(&address.for_collector()).0,
            [("where".into(), "model=x&by=y #字".into())]
        );
    }
}
