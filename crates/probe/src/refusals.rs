//! Remembers which requests a provider has refused, so that similar ones are not sent.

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

/// The calls that are skipped from now on because of a refusal.
pub struct Skipped {
    pub is_whole_model: bool,
    /// A sentence that tells the user which calls those are.
    pub notice: String,
}

impl Refusals {
    pub fn should_skip(&self, call: &Call) -> bool {
        let is_refused = |scope| self.verdict(call, scope) == Some(Verdict::Refused);
        is_refused(Scope::Model) || narrow_scope(call).is_some_and(is_refused)
    }

    /// Notes how a call ended. A group counts as refused only if none of its calls was accepted before.
    pub fn observe(&mut self, call: &Call, record: &Record) -> Option<Skipped> {
        if record.outcome() == Some(Outcome::Completed) {
            self.accept(call);
            return None;
        }
        let is_model_untried = self.verdict(call, Scope::Model).is_none();
        let scope = match narrow_scope(call) {
            Some(Scope::Size(_)) if is_model_untried => Scope::Model,
            Some(scope) => scope,
            None => Scope::Model,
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

    fn accept(&mut self, call: &Call) {
        let scopes = match narrow_scope(call) {
            // A list of models does not show that the model itself accepts requests.
            Some(Scope::ModelList) => vec![Scope::ModelList],
            Some(scope) => vec![scope, Scope::Model],
            None => vec![Scope::Model],
        };
        for scope in scopes {
            self.0
                .entry(group(call, scope))
                .or_insert(Verdict::Accepted);
        }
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

/// The call's group among the calls to its model. A plain call, with no variant or size, has none.
fn narrow_scope(call: &Call) -> Option<Scope> {
    if matches!(call.work, Work::ListModels) {
        return Some(Scope::ModelList);
    }
    if let Some(name) = call.labels.text(Field::Variant) {
        return Some(Scope::Variant(name.into()));
    }
    let tokens = call.labels.number(Field::TargetTokens)?;
    Some(Scope::Size(tokens as u64))
}

/// A timeout, a conflict or a rate limit is temporary, and so is not a refusal. A used-up quota is one.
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
