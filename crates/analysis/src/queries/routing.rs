//! The request that a router asks about.

use std::collections::BTreeMap;

use super::slo::settings::{Slo, Slos};
use crate::model::dimension::input_bucket_of;
use crate::model::error::InvalidQuery;

#[derive(Clone, Debug, Default)]
pub struct Routing {
    surface: Option<String>,
    /// The models in the order of preference. Those in one inner list are equally good.
    pub candidates: Vec<Vec<String>>,
    pub costs: BTreeMap<String, f64>,
    pub input_bucket: Option<String>,
    pub cache: Option<String>,
    pub reasoning_budget: Option<String>,
}

impl Routing {
    /// Reads one parameter of a query. Returns false if it is not a routing parameter.
    pub fn take(&mut self, name: &str, text: &str) -> Result<bool, InvalidQuery> {
        match name {
            "surface" => self.surface = Some(text.into()),
            "candidates" => {
                let ranks = items(text, ',')
                    .map(|equals| items(equals, '|').map(str::to_owned).collect::<Vec<_>>());
                self.candidates
                    .extend(ranks.filter(|equals| !equals.is_empty()));
            }
            "cost" => {
                for item in items(text, ',') {
                    let invalid =
                        || InvalidQuery(format!("{item:?} is not a cost; write MODEL=NUMBER"));
                    let (model, cost) = item.rsplit_once('=').ok_or_else(invalid)?;
                    let cost = parse_amount(cost).ok_or_else(invalid)?;
                    self.costs.insert(model.trim().into(), cost);
                }
            }
            "input-tokens" => {
                self.input_bucket = Some(input_bucket_of(amount(text, "tokens")?).into())
            }
            "cache" if ["hit", "partial", "miss", "unknown"].contains(&text) => {
                self.cache = Some(text.into())
            }
            "cache" => {
                return Err(InvalidQuery(format!(
                    "{text:?} is not a cache state; use hit, partial, miss or unknown"
                )));
            }
            "reasoning-budget" => self.reasoning_budget = Some(amount(text, "tokens")?.to_string()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn slo<'a>(&self, slos: &'a Slos) -> Result<Option<&'a Slo>, InvalidQuery> {
        let Some(surface) = &self.surface else {
            return Ok(None);
        };
        slos.get(surface).map(Some).ok_or_else(|| {
            let known: Vec<_> = slos.keys().map(String::as_str).collect();
            let advice = match known[..] {
                [] => "give the settings that have it, or budget-ms in its place".into(),
                _ => format!("use one of {}", known.join(", ")),
            };
            InvalidQuery(format!("the surface {surface:?} has no SLO; {advice}"))
        })
    }
}

fn items(text: &str, separator: char) -> impl Iterator<Item = &str> {
    text.split(separator)
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

/// Reads a number of `unit`, such as tokens.
pub fn amount(text: &str, unit: &str) -> Result<f64, InvalidQuery> {
    parse_amount(text).ok_or_else(|| InvalidQuery(format!("{text:?} is not a number of {unit}")))
}

fn parse_amount(text: &str) -> Option<f64> {
    let amount: f64 = text.trim().parse().ok()?;
    (amount.is_finite() && amount >= 0.0).then_some(amount)
}
