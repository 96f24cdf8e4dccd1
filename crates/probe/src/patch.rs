//! What `--header` and `--extra-body` do to a request, and the arms that they make.

use std::rc::Rc;

use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use crate::api::asks_for_json;
use crate::error::ProbeError;
use crate::flag::split_name;

/// The name of the arm that has nothing added.
const CONTROL: &str = "control";

/// A header whose name contains one of these words is taken for a credential.
const SECRET_WORDS: [&str; 5] = ["auth", "key", "token", "secret", "cookie"];

/// Headers to add to a request, and JSON to merge into its body.
#[derive(Default)]
pub struct Patch {
    pub headers: HeaderMap,
    bodies: Vec<Value>,
}

/// One side of the experiment `ab`.
pub struct Arm {
    pub name: String,
    pub patch: Rc<Patch>,
}

pub struct Patches {
    /// This patch applies to every request.
    pub common: Patch,
    /// The other arms are compared with the first.
    pub arms: Vec<Arm>,
}

/// Whether the flags must define arms. Only the experiment `ab` has any.
#[derive(Clone, Copy, PartialEq)]
pub enum Arms {
    Required,
    Forbidden,
}

/// One `--header` or `--extra-body`.
struct Flag<'a> {
    kind: FlagKind,
    arm: Option<&'a str>,
    value: &'a str,
}

enum FlagKind {
    Header,
    Body,
}

impl<'a> Flag<'a> {
    fn new(kind: FlagKind, text: &'a str) -> Self {
        let (arm, value) = split_name(text);
        Self { kind, arm, value }
    }
}

impl Patches {
    /// If arms are required and no flag names one, each flag is an arm.
    pub fn parse(headers: &[String], bodies: &[String], rule: Arms) -> Result<Self, ProbeError> {
        let headers = headers.iter().map(|text| Flag::new(FlagKind::Header, text));
        let bodies = bodies.iter().map(|text| Flag::new(FlagKind::Body, text));
        let flags: Vec<_> = headers.chain(bodies).collect();
        let each_flag_is_an_arm =
            rule == Arms::Required && flags.iter().all(|flag| flag.arm.is_none());

        let mut common = Patch::default();
        let mut arms = Vec::new();
        for (index, flag) in flags.iter().enumerate() {
            let patch = match flag.arm {
                Some(name) => find_or_add_arm(&mut arms, name),
                None if each_flag_is_an_arm => {
                    find_or_add_arm(&mut arms, &format!("arm{}", index + 1))
                }
                None => &mut common,
            };
            match flag.kind {
                FlagKind::Header => patch.add_header(flag.value)?,
                FlagKind::Body => patch.add_body(flag.value)?,
            }
        }
        check_arms(&arms, rule)?;

        if arms.len() == 1 || each_flag_is_an_arm {
            arms.push((CONTROL.into(), Patch::default()));
        }
        // The sort is stable, so the control comes first and the others keep their order.
        arms.sort_by_key(|(name, _)| name != CONTROL);
        let arms = arms.into_iter().map(|(name, patch)| Arm {
            name,
            patch: Rc::new(patch),
        });
        Ok(Self {
            common,
            arms: arms.collect(),
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Patch> {
        let of_arms = self.arms.iter().map(|arm| arm.patch.as_ref());
        of_arms.chain([&self.common])
    }
}

fn find_or_add_arm<'a>(arms: &'a mut Vec<(String, Patch)>, name: &str) -> &'a mut Patch {
    let (_, patch) = match arms.iter().position(|(known, _)| known == name) {
        Some(index) => &mut arms[index],
        None => arms.push_mut((name.into(), Patch::default())),
    };
    patch
}

fn check_arms(arms: &[(String, Patch)], rule: Arms) -> Result<(), ProbeError> {
    let message = match (rule, arms) {
        (Arms::Required, []) => {
            "ab needs an arm, such as --header 'pinned=X-Node: 7' \
             or --extra-body 'low={\"reasoning_effort\":\"low\"}'"
        }
        (Arms::Required, [(name, _)]) if name == CONTROL => "ab needs an arm beside control",
        (Arms::Forbidden, [_, ..]) => {
            "a --header or an --extra-body names an arm, which only the experiment ab has"
        }
        _ => return Ok(()),
    };
    Err(message.into())
}

impl Patch {
    /// No error message quotes the text, which may hold a key.
    fn add_header(&mut self, text: &str) -> Result<(), ProbeError> {
        let (name, value) =
            parse_header(text).ok_or("--header: write 'Name: value', on one line")?;
        if ["content-length", "transfer-encoding", "accept-encoding"].contains(&name.as_str()) {
            return Err(format!("--header: {name} cannot be changed").into());
        }
        self.headers.append(name, value);
        Ok(())
    }

    fn add_body(&mut self, text: &str) -> Result<(), ProbeError> {
        let json: Value = serde_json::from_str(text)
            .map_err(|error| format!("--extra-body is not JSON: {error}"))?;
        if !json.is_object() {
            return Err("--extra-body must be a JSON object".into());
        }
        self.bodies.push(json);
        Ok(())
    }

    pub fn apply_to(&self, body: &mut Value) {
        for patch in &self.bodies {
            merge_patch(body, patch);
        }
    }

    /// True if the patch sets this member of the body, or removes it.
    pub fn changes_member(&self, member: &str) -> bool {
        self.bodies.iter().any(|body| body.get(member).is_some())
    }

    pub fn asks_for_json(&self) -> bool {
        self.bodies.iter().any(asks_for_json)
    }

    /// Lists the names of what the patch sets. The values are left out, because they may be secret.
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

    /// The values of the headers that look like credentials, without a scheme such as `Bearer`.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.headers
            .iter()
            .filter(|(name, _)| SECRET_WORDS.iter().any(|word| name.as_str().contains(word)))
            .filter_map(|(_, value)| value.to_str().ok()?.rsplit(' ').next())
    }
}

fn parse_header(text: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = text.split_once(':')?;
    let name = HeaderName::try_from(name.trim()).ok()?;
    let value = HeaderValue::try_from(value.trim()).ok()?;
    Some((name, value))
}

/// Applies a JSON merge patch, as RFC 7396 defines it.
fn merge_patch(target: &mut Value, patch: &Value) {
    let Value::Object(patch) = patch else {
        *target = patch.clone();
        return;
    };
    if !target.is_object() {
        *target = Value::Object(Map::new());
    }
    for (name, value) in patch {
        if !value.is_null() {
            merge_patch(&mut target[name], value);
        } else if let Some(members) = target.as_object_mut() {
            members.shift_remove(name);
        }
    }
}
