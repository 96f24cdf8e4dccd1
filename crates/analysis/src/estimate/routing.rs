//! The request that a router asks about.

use std::collections::{BTreeMap, BTreeSet};

use firstink_core::Field;

use crate::dimension::{bucket_of, cache};
use crate::query::amount;
use crate::request::View;
use crate::{InvalidQuery, Query, Slo};

#[derive(Clone, Debug, Default)]
pub struct Routing {
    surface: Option<String>,
    /// In the order of preference. Those in one list are equally good.
    pub(super) candidates: Vec<Vec<String>>,
    pub(super) costs: BTreeMap<String, f64>,
    input_bucket: Option<&'static str>,
    cache: Option<String>,
    reasoning_budget: Option<f64>,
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
            "input-tokens" => self.input_bucket = Some(bucket_of(amount(text, "tokens")?)),
            "cache" if ["hit", "partial", "miss", "unknown"].contains(&text) => {
                self.cache = Some(text.into())
            }
            "cache" => {
                return Err(InvalidQuery(format!(
                    "{text:?} is not a cache state; use hit, partial, miss or unknown"
                )));
            }
            "reasoning-budget" => self.reasoning_budget = Some(amount(text, "tokens")?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn slo<'a>(&self, query: &'a Query) -> Result<Option<&'a Slo>, InvalidQuery> {
        let Some(surface) = &self.surface else {
            return Ok(None);
        };
        query.slos.get(surface).map(Some).ok_or_else(|| {
            let known: Vec<_> = query.slos.keys().map(String::as_str).collect();
            let advice = match known[..] {
                [] => "give the settings that have it, or budget-ms in its place".into(),
                _ => format!("use one of {}", known.join(", ")),
            };
            InvalidQuery(format!("the surface {surface:?} has no SLO; {advice}"))
        })
    }

    /// A reasoning budget is no matter for a model that has never been given one.
    pub(super) fn alike<'a>(&self, views: &[View<'a>]) -> Vec<View<'a>> {
        let budget = |view: View| view.number(Field::ReasoningBudget);
        let reasoners: BTreeSet<_> = views
            .iter()
            .filter(|view| budget(**view).is_some())
            .map(|view| view.text(Field::Model))
            .collect();
        let is_alike = |&view: &View| {
            let model = view.text(Field::Model);
            (self.candidates.is_empty()
                || self
                    .candidates
                    .iter()
                    .flatten()
                    .any(|it| Some(it.as_str()) == model))
                && self
                    .input_bucket
                    .is_none_or(|it| view.number(Field::InputTokens).map(bucket_of) == Some(it))
                && self.cache.as_ref().is_none_or(|state| cache(view) == state)
                && self
                    .reasoning_budget
                    .is_none_or(|it| budget(view) == Some(it) || !reasoners.contains(&model))
        };
        views.iter().copied().filter(is_alike).collect()
    }

    /// The labels of the request as it was described, in the order of an [`Estimate`](super::Estimate).
    pub(super) fn labels(&self, model: &str, views: &[View]) -> Vec<Option<String>> {
        let budget = self.reasoning_budget.filter(|_| {
            views
                .iter()
                .all(|it| it.number(Field::ReasoningBudget).is_some())
        });
        vec![
            Some(model.into()),
            self.input_bucket.map(str::to_owned),
            self.cache.clone(),
            budget.map(|it| it.to_string()),
        ]
    }
}

fn items(text: &str, separator: char) -> impl Iterator<Item = &str> {
    text.split(separator)
        .map(str::trim)
        .filter(|item| !item.is_empty())
}
