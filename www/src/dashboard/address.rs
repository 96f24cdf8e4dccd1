//! All that is chosen on the dashboard stands in its address, mostly in the words of the HTTP API.
//!
//! The address keeps every choice from page to page, but each page sends only its own. So a choice on one
//! page cannot change the answer on another.

pub use firstink_www::dashboard_page::DashboardPage as Page;
use firstink_www::dashboard_page::ENTRY_PATH;
use leptos::prelude::location;

use crate::time::iso;

/// The parameters that select requests.
pub const SCOPE: &[&str] = &[
    "since", "until", "where", "vantage", "hop", "warm-up", "exact",
];

pub const METRIC: &[&str] = &["metric", "view"];

/// The parameters that ask for a comparison. An address holds at most one of them.
pub const COMPARISON_PARAMETERS: &[&str] = &["trend", "split", "against"];

const ROUTING: &[&str] = &[
    "candidates",
    "surface",
    "cost",
    "input-tokens",
    "cache",
    "reasoning-budget",
];

/// Routing has a metric and a budget of its own. This prefix marks them in the address, and is
/// removed before they are sent to the collector.
const ROUTING_PREFIX: &str = "route-";

/// The parameters that a page sends.
pub fn parameters_of(page: Page) -> Vec<&'static str> {
    let lists: &[&[&str]] = match page {
        Page::Overview => &[SCOPE, METRIC, &["budget-ms"]],
        Page::Explore => &[SCOPE, METRIC, COMPARISON_PARAMETERS, &["by"]],
        Page::Requests => &[SCOPE, METRIC, &["area", "sort", "show", "count"]],
        Page::Experiments => &[SCOPE, &["base", "shares"]],
        Page::Sources => &[&["since", "until", "where"]],
        Page::Routing => &[SCOPE, ROUTING, &["route-metric", "route-budget-ms"]],
        Page::Files => &[],
    };
    lists.concat()
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address {
    pub page: Page,
    pairs: Vec<(String, String)>,
}

impl Address {
    /// An unknown path leads to the overview.
    pub fn parse(hash: &str) -> Self {
        let (path, query) = hash.split_once('?').unwrap_or((hash, ""));
        let pairs = form_urlencoded::parse(query.as_bytes());
        let address = Self {
            page: Page::with_path(path).unwrap_or_default(),
            pairs: pairs
                .map(|(name, value)| (name.replace('_', "-"), value.into()))
                .collect(),
        };
        if path == ENTRY_PATH {
            address.on_fitting_page()
        } else {
            address
        }
    }

    /// Moves to the page that shows what the parameters ask for.
    fn on_fitting_page(mut self) -> Self {
        let has_any = |names: &[&str]| names.iter().any(|name| self.has(name));
        if has_any(ROUTING) {
            self.page = Page::Routing;
            return self
                .with("route-budget-ms", self.get("budget-ms"))
                .without(&["budget-ms"]);
        }
        if has_any(COMPARISON_PARAMETERS) || has_any(&["by", "view"]) {
            self.page = Page::Explore;
        }
        self
    }

    /// The first value of a parameter, or an empty string if it has none.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).first().copied().unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        !self.get(name).is_empty()
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        let named = self.pairs.iter().filter(|(own, _)| own == name);
        named.map(|(_, value)| value.as_str()).collect()
    }

    /// Sets a parameter. An empty value removes it.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut address = self.without(&[name]);
        if !value.is_empty() {
            address.pairs.push((name.into(), value.into()));
        }
        address
    }

    pub fn without(&self, names: &[&str]) -> Self {
        let mut address = self.clone();
        address
            .pairs
            .retain(|(name, _)| !names.contains(&name.as_str()));
        address
    }

    /// The same choices on a page, with no request open.
    pub fn on(&self, page: Page) -> Self {
        Self {
            page,
            ..self.without(&["request", "count"])
        }
    }

    /// Adds a filter, in the place of any earlier one on that label.
    pub fn only(&self, label: &str, value: &str) -> Self {
        let mut address = self.without_filter(label).on(self.page);
        address
            .pairs
            .push(("where".into(), format!("{label}={value}")));
        address
    }

    pub fn without_filter(&self, label: &str) -> Self {
        let mut address = self.clone();
        address.pairs.retain(|(name, value)| {
            let filters_label = name == "where" && value.split('=').next() == Some(label);
            !filters_label
        });
        address
    }

    /// Sets the period. Its ends are as `--since` and `--until` take them.
    pub fn during(&self, since: &str, until: &str) -> Self {
        self.without(&["area"])
            .with("since", since)
            .with("until", until)
    }

    /// Sets the period from Unix times.
    pub fn between(&self, since_ms: f64, until_ms: f64) -> Self {
        self.during(&iso(since_ms), &iso(until_ms))
    }

    /// The query string with the named parameters, as the collector takes them.
    pub fn query(&self, names: &[&str]) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (name, value) in &self.pairs {
            if names.contains(&name.as_str()) {
                query.append_pair(name.trim_start_matches(ROUTING_PREFIX), value);
            }
        }
        query.finish()
    }

    pub fn href(&self) -> String {
        if self.pairs.is_empty() {
            return self.page.path();
        }
        let mut query = form_urlencoded::Serializer::new(String::new());
        format!(
            "{}?{}",
            self.page.path(),
            query.extend_pairs(&self.pairs).finish()
        )
    }

    pub fn open(&self) {
        let _ = location().set_hash(&self.href());
    }
}

#[cfg(test)]
mod tests {
    use super::{Address, Page, parameters_of};

    fn sent(address: &Address) -> String {
        address.query(&parameters_of(address.page))
    }

    #[test]
    fn a_label_comes_back_from_the_address_as_it_was() {
        let address =
            Address::parse("#/explore?where=model%3Da&request=r").only("model", "x&by=y #字");
        assert_eq!(
            Address::parse(&address.href()).pairs,
            [("where".into(), "model=x&by=y #字".into())]
        );
    }

    #[test]
    fn routing_and_the_diagnosis_do_not_share_a_metric_or_a_budget() {
        let address =
            Address::parse("#/routing?metric=tokens_per_s&route-budget-ms=9000&candidates=a");
        assert_eq!(sent(&address), "budget-ms=9000&candidates=a");
        assert_eq!(sent(&address.on(Page::Overview)), "metric=tokens_per_s");
    }

    #[test]
    fn the_entry_leads_to_the_page_that_shows_its_parameters() {
        for (query, page, parameters) in [
            ("since=1h&request=r", Page::Overview, "since=1h"),
            ("budget_ms=500", Page::Overview, "budget-ms=500"),
            ("by=model&trend=day", Page::Explore, "by=model&trend=day"),
            (
                "budget-ms=500&candidates=a",
                Page::Routing,
                "candidates=a&budget-ms=500",
            ),
        ] {
            let address = Address::parse(&format!("#/dashboard?{query}"));
            assert_eq!((address.page, &*sent(&address)), (page, parameters));
        }
    }
}
