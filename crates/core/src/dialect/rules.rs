//! Most dialects are a table: under this condition, the value at this path plays this role.
//!
//! A path is `a.b.0.c`; `$` is the whole event. A condition is `PATH` (something is there) or
//! `PATH=VALUE`, where `$event` stands for the event's name. Paths and values may have alternatives
//! joined by `|`, a value may start or end with `*`, and `&` joins conditions. The value `"*`
//! stands for any string that is not empty.

use super::{Event, Output};

/// What a value in an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Content,
    Reasoning,
    /// Reasoning in fewer words than were billed.
    Summary,
    Id,
    Model,
    /// Needs no value.
    Tool,
    /// Needs no value.
    End,
    /// The value, if any, is a finish reason. It ends the answer, as a failure unless it is a normal one.
    Finish,
    /// The value, if any, is the error's code.
    Error,
    /// The server has given up. The value, if any, says why in words.
    Abort,
    /// Somebody has stopped the run on purpose. Needs no value.
    Cancel,
}

/// A role, the path of its value, and its condition. The empty condition always holds.
#[derive(Clone)]
pub(crate) struct Rule<Text = &'static str>(pub Role, pub Text, pub Text);

impl Event<'_> {
    /// Whether the event is OpenAI's `[DONE]`, with which many other streams end too.
    pub fn is_done_marker(&self) -> bool {
        self.data.trim_ascii() == b"[DONE]"
    }

    /// `alternatives` are separated by spaces.
    pub fn meets_any(&self, alternatives: &str) -> bool {
        let mut alternatives = alternatives.split_ascii_whitespace();
        alternatives.any(|conditions| self.meets(conditions))
    }

    pub fn meets(&self, conditions: &str) -> bool {
        conditions
            .as_bytes()
            .split(|&byte| byte == b'&')
            .all(|condition| {
                let mut sides = condition.splitn(2, |&byte| byte == b'=');
                let path = sides.next().unwrap_or_default();
                let value = self.json.follow(path);
                let Some(patterns) = sides.next() else {
                    return path.is_empty() || value.is_filled();
                };
                let found = if path == b"$event" {
                    self.name
                } else {
                    value.literal()
                };
                patterns
                    .split(|&byte| byte == b'|')
                    .any(|pattern| match pattern {
                        b"\"*" => !value.word().is_empty(),
                        [start @ .., b'*'] => found.starts_with(start),
                        [b'*', end @ ..] => found.ends_with(end),
                        exact => found == exact,
                    })
            })
    }
}

impl Output {
    /// Reads an event by a table. `usage` is as for `Usage::read`.
    pub fn read_by(&mut self, rules: &[Rule], usage: &str, event: &Event) {
        for Rule(role, path, condition) in rules {
            self.apply(*role, path, condition, event);
        }
        self.usage.read(event.json, usage);
        self.check_for_error(event);
    }

    pub fn apply(&mut self, role: Role, path: &str, condition: &str, event: &Event) {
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
            Role::Tool => self.add_tool_if(true),
            Role::End => self.ended = true,
            Role::Finish => self.finish_for(value),
            Role::Error => self.fail(value),
            Role::Abort => self.abort_for(value),
            Role::Cancel => self.cancelled = true,
        }
    }
}
