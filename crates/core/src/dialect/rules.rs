//! The small language in which dialects are written. Most dialects are only a table of rules.
//!
//! # Writing a dialect
//!
//! Suppose that a server streams these events:
//!
//! ```text
//! data: {"kind":"acme.start","id":"r-1"}
//! data: {"kind":"acme.token","data":{"text":"Hi"}}
//! data: {"kind":"acme.done","usage":{"in":9,"out":1}}
//! ```
//!
//! Its dialect is this file, `acme.rs`. In `mod.rs`, add `mod acme;`, and add `acme::DIALECT` to `ALL`.
//!
//! ```text
//! use super::definition::Dialect;
//! use super::event::Event;
//! use super::output::Output;
//! use super::rules::Role::*;
//! use super::rules::Rule;
//! use super::usage::usage_paths;
//!
//! pub(super) const DIALECT: Dialect = Dialect {
//!     name: "acme",
//!     signatures: "kind=acme.*",
//!     read,
//!     marks_its_end: true,
//! };
//!
//! const RULES: &[Rule] = &[
//!     Rule(Id, "id", "kind=acme.start"),
//!     Rule(Content, "data.text", "kind=acme.token"),
//!     Rule(Reasoning, "data.text", "kind=acme.thought"),
//!     Rule(End, "", "kind=acme.done"),
//!     Rule(Error, "code", "kind=acme.failed"),
//! ];
//!
//! const USAGE: &str = usage_paths! {
//!     input: "usage.in",
//!     cached: "-",
//!     output: "usage.out",
//! };
//!
//! fn read(event: &Event, out: &mut Output) {
//!     out.apply_rules(RULES, event);
//!     out.usage.read(event.json, USAGE);
//! }
//! ```
//!
//! `Rule(ROLE, PATH, CONDITION)` says that if an event meets the condition, the value at the path
//! plays that [`Role`]. Every rule is tried on every event, in order. A role that needs no value has
//! the empty path. What a table cannot say is written as Rust in `read`, as in `gemini.rs`.
//!
//! `signatures` holds conditions that are separated by spaces. The first event that meets one of
//! them decides the dialect, and `read` gets the events from that one on. So a signature should fit
//! the stream's first event, even if that is a failure, and must fit no event of any other format.
//!
//! # Paths
//!
//! | path | leads to |
//! |---|---|
//! | `choices.0.text` | A nested value. An index into a list is one digit. |
//! | `text\|delta.text` | The first of these values that is there and is not null |
//! | `$` | The event's whole data. For `Content`, that need not be JSON. |
//! | (empty) | Nothing |
//!
//! # Conditions
//!
//! | condition | holds if |
//! |---|---|
//! | (empty) | Always |
//! | `done` | The path leads to something other than null, false, `""`, `[]` or `{}` |
//! | `kind=token` | The value is written like this, without a string's quotes. So `done=true` works too. |
//! | `kind=token\|word` | The value is one of these |
//! | `kind=` | The value is absent, null or `""`. So `kind=false\|` holds if it is false or absent. |
//! | `kind=text*`, `kind=*_call` | The value starts or ends like this. A pattern has only one `*`. |
//! | `delta={*` | The value starts with a brace, as an object does |
//! | `$="*` | The value is a string that is not empty |
//! | `$event=thought` | The event has this name |
//! | `kind=token&final` | Both tests hold |
//!
//! Write no spaces around `=`, `|` and `&`.

use super::event::Event;
use super::output::Output;

/// What an event, or a value in it, means for the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The value is a piece of the answer's text.
    Content,
    /// The value is a piece of the reasoning.
    Reasoning,
    /// The value is a piece of a summary of the reasoning, which is shorter than what was billed.
    Summary,
    /// The value is the response's id.
    Id,
    /// The value is the model's name.
    Model,
    /// The event is part of a tool call. This role needs no value.
    Tool,
    /// The event ends the answer. This role needs no value.
    End,
    /// The value, if any, is a finish reason. It ends the answer, as a failure unless it is a normal one.
    Finish,
    /// The answer has failed. The value, if any, is the error's code.
    Error,
    /// The server has given up. The value, if any, says why in words.
    Abort,
    /// Somebody has stopped the run on purpose. This role needs no value.
    Cancel,
}

/// A role, the path of its value, and its condition. The empty condition always holds.
#[derive(Clone)]
pub(crate) struct Rule<Text = &'static str>(pub Role, pub Text, pub Text);

impl Output {
    /// Applies each rule to an event, and then checks for the errors that any dialect may have.
    pub fn apply_rules(&mut self, rules: &[Rule], event: &Event) {
        for Rule(role, path, condition) in rules {
            self.apply_rule(*role, path, condition, event);
        }
        self.check_for_error(event);
    }

    pub fn apply_rule(&mut self, role: Role, path: &str, condition: &str, event: &Event) {
        if !event.meets(condition) {
            return;
        }
        let value = event.json.at(path);
        match role {
            Role::Content if path == "$" && value.is_null() && !event.is_done_marker() => {
                self.add_plain(event.data)
            }
            Role::Content => self.add_content(value),
            Role::Reasoning => self.add_reasoning(value),
            Role::Summary => self.add_summary(value),
            Role::Id => self.set_id(value),
            Role::Model => self.set_model(value),
            Role::Tool => self.add_tool_part(),
            Role::End => self.ended = true,
            Role::Finish => self.finish_with_reason(value),
            Role::Error => self.fail(value),
            Role::Abort => self.abort_with_reason(value),
            Role::Cancel => self.cancelled = true,
        }
    }
}
