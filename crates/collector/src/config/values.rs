//! Reads the kinds of value that several tables of the settings have.

use std::time::Duration;

use firstink_analysis::parse_duration;
use firstink_net::BaseUrl;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

pub fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    parse_duration(&String::deserialize(deserializer)?).map_err(Error::custom)
}

pub fn optional_duration<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Duration>, D::Error> {
    duration(deserializer).map(Some)
}

/// Reads an OTLP receiver's URL. It may end in `path`, as it often does in exporters' settings.
pub fn receiver_url<'de, D: Deserializer<'de>>(
    deserializer: D,
    path: &str,
) -> Result<Option<BaseUrl>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let url = text.trim_end_matches(path).parse();
    url.map(Some).map_err(Error::custom)
}
