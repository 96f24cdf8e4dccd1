//! A request that is refused for what it is would be refused again, so its like are not sent.

use std::collections::HashMap;

use firstink_core::{Field, Outcome, Record};

use crate::call::{Call, Work};

/// What is known of each group of calls. A group that has had no verdict is absent.
#[derive(Default)]
pub struct Refusals(HashMap<Group, Verdict>);

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Accepted,
    Refused,
}

/// Calls that a provider accepts or refuses together.
#[derive(PartialEq, Eq, Hash)]
struct Group {
    channel: String,
    model: Option<String>,
    scope: Scope,
}

#[derive(PartialEq, Eq, Hash)]
enum Scope {
    /// All calls to the model.
    Model,
    ModelList,
    /// A variant, an arm or a log.
    Variant(String),
    /// The prompts of this many tokens.
    Size(u64),
}

/// What a refusal has put an end to.
pub struct Skipped {
    pub is_whole_model: bool,
    /// A sentence.
    pub notice: String,
}

impl Refusals {
    pub fn rule_out(&self, call: &Call) -> bool {
        let is_refused = |scope| self.verdict(call, scope) == Some(Verdict::Refused);
        is_refused(Scope::Model) || narrow_scope(call).is_some_and(is_refused)
    }

    /// Takes note of how a call ended. A group is refused only if none of its calls was accepted before.
    pub fn note(&mut self, call: &Call, record: &Record) -> Option<Skipped> {
        let narrow = narrow_scope(call);
        if record.outcome() == Some(Outcome::Completed) {
            let model = (narrow != Some(Scope::ModelList)).then_some(Scope::Model);
            for scope in [narrow, model].into_iter().flatten() {
                self.0
                    .entry(group(call, scope))
                    .or_insert(Verdict::Accepted);
            }
            return None;
        }
        let is_untried = self.verdict(call, Scope::Model).is_none();
        let scope = match narrow {
            Some(Scope::Size(_)) if is_untried => Scope::Model,
            narrow => narrow.unwrap_or(Scope::Model),
        };
        let group = group(call, scope);
        if !is_refusal(record) || self.0.contains_key(&group) {
            return None;
        }
        let skipped = Skipped {
            is_whole_model: group.scope == Scope::Model,
            notice: notice(&group.scope, call),
        };
        self.0.insert(group, Verdict::Refused);
        Some(skipped)
    }

    fn verdict(&self, call: &Call, scope: Scope) -> Option<Verdict> {
        self.0.get(&group(call, scope)).copied()
    }
}

fn group(call: &Call, scope: Scope) -> Group {
    Group {
        channel: call.target.endpoint.channel.clone(),
        model: call.target.model.clone(),
        scope,
    }
}

/// What sets the call apart from the model's plainest ones.
fn narrow_scope(call: &Call) -> Option<Scope> {
    if matches!(call.work, Work::ListModels) {
        return Some(Scope::ModelList);
    }
    let variant = call.labels.text(Field::Variant);
    let size = call.labels.number(Field::TargetTokens);
    let variant = variant.map(|name| Scope::Variant(name.into()));
    variant.or(size.map(|tokens| Scope::Size(tokens as u64)))
}

/// A time-out, a conflict or a rate limit may pass. An empty account does not.
fn is_refusal(record: &Record) -> bool {
    match record.number(Field::Status) {
        Some(408.0 | 409.0 | 425.0) => false,
        Some(429.0) => record.text(Field::ErrorType) == Some("insufficient_quota"),
        Some(400.0..500.0) => true,
        _ => false,
    }
}

fn notice(scope: &Scope, call: &Call) -> String {
    let model = call.target.model.as_deref().unwrap_or("the log's model");
    match scope {
        Scope::Model => format!("No more requests go to {model}."),
        Scope::ModelList => "The list of models is skipped.".into(),
        Scope::Variant(name) => format!("The variant {name} is skipped for {model}."),
        Scope::Size(tokens) => format!("Prompts of {tokens} tokens are skipped for {model}."),
    }
}
