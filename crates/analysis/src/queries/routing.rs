//! The request that a router asks about.

use std::collections::BTreeMap;

use super::slo::settings::{Slo, Slos};
use crate::model::dimension::bucket_of;
use crate::model::error::InvalidQuery;

#[derive(Clone, Debug, Default)]
pub struct Routing {
    surface: Option<String>,
    /// In the order of preference. Those in one list are equally good.
    pub candidates: Vec<Vec<String>>,
    pub costs: BTreeMap<String, f64>,
    pub input_bucket: Option<String>,
    pub cache: Option<String>,
    pub reasoning_budget: Option<String>,
}

impl Routing {
    /// Returns whether the parameter is one of its own.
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
                    let fault =
                        || InvalidQuery(format!("{item:?} is not a cost; write MODEL=NUMBER"));
                    let (model, cost) = item.rsplit_once('=').ok_or_else(fault)?;
                    self.costs
                        .insert(model.trim().into(), amount(cost, "").map_err(|_| fault())?);
                }
            }
            "input-tokens" => self.input_bucket = Some(bucket_of(amount(text, "tokens")?).into()),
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

pub fn amount(text: &str, of: &str) -> Result<f64, InvalidQuery> {
    let amount = text
        .trim()
        .parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0);
    amount.ok_or_else(|| InvalidQuery(format!("{text:?} is not a number of {of}")))
}
