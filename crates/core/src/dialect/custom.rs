//! A dialect that an app describes at run time, in the language of the built-in dialects' rules.

use super::event::Event;
use super::output::Output;
use super::rules::{Role, Rule};

/// The description of a dialect that firstink does not know. `docs/dialects.md` has the syntax.
///
/// ```
/// use firstink_core::{CustomDialect, Ending, Field, Millis, Options, Timeline};
///
/// let mut dialect = CustomDialect::default();
/// assert!(dialect.describe("content", "data.text if kind=token"));
/// assert!(dialect.describe("end", "kind=done"));
/// let mut options = Options::default();
/// options.dialect = Some(dialect);
///
/// let mut answer = Timeline::new(options);
/// answer.chunk(Millis(80.0), br#"{"kind":"token","data":{"text":"Hi"}} {"kind":"done"}"#);
/// assert_eq!(answer.finish(Millis(90.0), Ending::Closed).number(Field::ContentChars), Some(2.0));
/// ```
#[derive(Clone, Default)]
pub struct CustomDialect {
    name: String,
    rules: Vec<Rule<String>>,
    /// The paths of the input, cached, output and reasoning tokens.
    count_paths: [String; 4],
}

const ROLES: [(&str, Role); 7] = [
    ("content", Role::Content),
    ("reasoning", Role::Reasoning),
    ("id", Role::Id),
    ("model", Role::Model),
    ("tool", Role::Tool),
    ("end", Role::End),
    ("error", Role::Error),
];

const COUNTS: [&str; 4] = [
    "input_tokens",
    "cached_tokens",
    "output_tokens",
    "reasoning_tokens",
];

impl CustomDialect {
    /// Says where one thing is found. Returns false if `what` is nothing that can be described.
    pub fn describe(&mut self, what: &str, place: &str) -> bool {
        if let Some(&(_, role)) = ROLES.iter().find(|(name, _)| *name == what) {
            self.rules.push(parse_rule(role, place));
            return true;
        }
        for (path, name) in self.count_paths.iter_mut().zip(COUNTS) {
            if name == what {
                *path = place.into();
                return true;
            }
        }
        if what == "name" {
            self.name = place.into();
            return true;
        }
        false
    }

    pub(crate) fn name(&self) -> &str {
        if self.name.is_empty() {
            "custom"
        } else {
            &self.name
        }
    }

    pub(crate) fn marks_its_end(&self) -> bool {
        self.rules.iter().any(|Rule(role, ..)| *role == Role::End)
    }

    pub(crate) fn read(&self, event: &Event, out: &mut Output) {
        for Rule(role, path, condition) in &self.rules {
            out.apply_rule(*role, path, condition, event);
        }
        let mut count_paths = self.count_paths.iter().map(String::as_str);
        out.usage.read_paths(event.json, &mut count_paths);
    }
}

/// `place` is `CONDITION` for a role that needs no value. For any other, it is `PATH` or
/// `PATH if CONDITION`.
fn parse_rule(role: Role, place: &str) -> Rule<String> {
    const IF: &[u8] = b" if ";
    let mut path = place;
    let mut condition = "";
    if matches!(role, Role::Tool | Role::End | Role::Error) {
        path = "";
        condition = place;
    } else if let Some(at) = place
        .as_bytes()
        .windows(IF.len())
        .position(|word| word == IF)
    {
        path = place.get(..at).unwrap_or_default();
        condition = place.get(at + IF.len()..).unwrap_or_default();
    }
    Rule(role, path.into(), condition.into())
}
