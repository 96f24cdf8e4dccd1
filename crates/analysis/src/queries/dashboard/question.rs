//! The parameters of the dashboard's routes: those of a report, and a few that only one page has.

use jiff::Timestamp;

use crate::model::error::InvalidQuery;
use crate::queries::query::Query;
use crate::queries::slo::settings::Slos;

const OWN_PARAMETERS: [&str; 8] = [
    "area", "base", "count", "request", "search", "shares", "show", "sort",
];

pub struct Question {
    pub(super) query: Query,
    own: Vec<(String, String)>,
}

impl Question {
    /// Reads the part of a URL after its `?`.
    pub fn parse(parameters: &str, now: Timestamp, slos: &Slos) -> Result<Self, InvalidQuery> {
        let pairs = form_urlencoded::parse(parameters.as_bytes()).into_owned();
        let (own, of_report): (Vec<_>, Vec<_>) =
            pairs.partition(|(name, _)| OWN_PARAMETERS.contains(&name.as_str()));
        Ok(Self {
            query: Query::parse(of_report, now)?.with_slos(slos),
            own,
        })
    }

    /// The id of the request that is asked for.
    pub fn request_id(&self) -> &str {
        self.get("request")
    }

    /// Empty if the parameter is not there.
    pub(super) fn get(&self, name: &str) -> &str {
        let found = self.own.iter().find(|(own, _)| own == name);
        found.map_or("", |(_, value)| value)
    }
}
