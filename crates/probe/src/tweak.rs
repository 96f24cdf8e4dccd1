//! What `--header` and `--extra-body` do to a request, and the arms that they make.

use std::rc::Rc;

use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use crate::api::asks_for_json;
use crate::{Invalid, named};

/// The arm that has nothing added.
const CONTROL: &str = "control";

#[derive(Default)]
pub struct Tweak {
    pub headers: HeaderMap,
    bodies: Vec<Value>,
}

#[derive(Default)]
pub struct Tweaks {
    pub common: Tweak,
    /// The first is the one that the others are held against.
    pub arms: Vec<(String, Rc<Tweak>)>,
}

impl Tweaks {
    /// Where arms are wanted and no flag names one, each flag is an arm.
    pub fn parse(headers: &[String], bodies: &[String], wants_arms: bool) -> Result<Self, Invalid> {
        let flags = || {
            headers
                .iter()
                .map(|text| (true, named(text)))
                .chain(bodies.iter().map(|text| (false, named(text))))
        };
        let (mut common, mut arms) = (Tweak::default(), Vec::<(String, Tweak)>::new());
        let are_named = flags().any(|(_, (name, _))| name.is_some());
        for (number, (is_header, (name, text))) in (1..).zip(flags()) {
            let name = name
                .map(str::to_owned)
                .or((wants_arms && !are_named).then(|| format!("arm{number}")));
            if let Some(name) = name
                .as_ref()
                .filter(|&name| arms.iter().all(|(other, _)| other != name))
            {
                arms.push((name.clone(), Tweak::default()));
            }
            let arm = arms
                .iter_mut()
                .find(|(other, _)| Some(other) == name.as_ref());
            let tweak = arm.map_or(&mut common, |(_, tweak)| tweak);
            if is_header {
                tweak.add_header(text)
            } else {
                tweak.add_body(text)
            }?;
        }
        match (wants_arms, arms.len()) {
            (true, 0) => return Err("ab needs an arm, such as --header 'pinned=X-Node: 7' or --extra-body 'low={\"reasoning_effort\":\"low\"}'".into()),
            (false, 1..) => return Err("a --header or an --extra-body names an arm, which only the experiment ab has".into()),
            (true, 1) if arms[0].0 == CONTROL => return Err("ab needs an arm beside control".into()),
            (true, count) if count == 1 || !are_named => arms.insert(0, (CONTROL.into(), Tweak::default())),
            _ => arms.sort_by_key(|(name, _)| name != CONTROL),
        }
        Ok(Self {
            common,
            arms: arms
                .into_iter()
                .map(|(name, tweak)| (name, Rc::new(tweak)))
                .collect(),
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Tweak> {
        self.arms
            .iter()
            .map(|(_, tweak)| &**tweak)
            .chain([&self.common])
    }
}

impl Tweak {
    /// No message quotes the text, which may hold a key.
    fn add_header(&mut self, text: &str) -> Result<(), Invalid> {
        let read = |(name, value): (&str, &str)| {
            HeaderName::try_from(name.trim())
                .ok()
                .zip(HeaderValue::try_from(value.trim()).ok())
        };
        let (name, value) = text
            .split_once(':')
            .and_then(read)
            .ok_or("--header: write 'Name: value', on one line")?;
        if ["content-length", "transfer-encoding", "accept-encoding"].contains(&name.as_str()) {
            return Err(format!("--header: {name} cannot be changed").into());
        }
        self.headers.append(name, value);
        Ok(())
    }

    fn add_body(&mut self, text: &str) -> Result<(), Invalid> {
        let json: Value = serde_json::from_str(text)
            .map_err(|error| format!("--extra-body is not JSON: {error}"))?;
        self.bodies.push(
            Some(json)
                .filter(Value::is_object)
                .ok_or("--extra-body must be a JSON object")?,
        );
        Ok(())
    }

    pub fn change(&self, body: &mut Value) {
        self.bodies.iter().for_each(|patch| merge(body, patch));
    }

    /// Whether it sets this member of the body, or takes it out.
    pub fn names(&self, member: &str) -> bool {
        self.bodies.iter().any(|body| body.get(member).is_some())
    }

    pub fn asks_for_json(&self) -> bool {
        self.bodies.iter().any(asks_for_json)
    }

    /// The names of what it sets. The values may be secret.
    pub fn describe(&self) -> String {
        let headers = self.headers.keys().map(|name| format!("the header {name}"));
        let members = self
            .bodies
            .iter()
            .filter_map(Value::as_object)
            .flat_map(|body| body.keys().cloned());
        let all: Vec<_> = headers.chain(members).collect();
        if all.is_empty() {
            "nothing".into()
        } else {
            all.join(", ")
        }
    }

    /// The values of headers that look like credentials.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let is_secret = |name: &HeaderName| {
            ["auth", "key", "token", "secret", "cookie"]
                .iter()
                .any(|it| name.as_str().contains(it))
        };
        self.headers
            .iter()
            .filter(move |(name, _)| is_secret(name))
            .filter_map(|(_, value)| value.to_str().ok()?.rsplit(' ').next())
    }
}

/// RFC 7396.
fn merge(target: &mut Value, patch: &Value) {
    let Value::Object(patch) = patch else {
        return *target = patch.clone();
    };
    if !target.is_object() {
        *target = Value::Object(Default::default());
    }
    for (name, value) in patch {
        match (value, target.as_object_mut()) {
            (Value::Null, Some(members)) => drop(members.shift_remove(name)),
            _ => merge(&mut target[name], value),
        }
    }
}
