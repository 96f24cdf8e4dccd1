//! An app's own JSON events, described instead of parsed.

use super::rules::{Role, Rule};
use super::{Event, Output};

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
    counts: [String; 4],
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
            let (path, condition) =
                match place.as_bytes().windows(4).position(|word| word == b" if ") {
                    _ if matches!(role, Role::Tool | Role::End | Role::Error) => {
                        (None, Some(place))
                    }
                    Some(at) => (place.get(..at), place.get(at + 4..)),
                    None => (Some(place), None),
                };
            self.rules.push(Rule(
                role,
                path.unwrap_or_default().into(),
                condition.unwrap_or_default().into(),
            ));
        } else if let Some((count, _)) = self
            .counts
            .iter_mut()
            .zip(COUNTS)
            .find(|(_, name)| *name == what)
        {
            *count = place.into();
        } else if what == "name" {
            self.name = place.into();
        } else {
            return false;
        }
        true
    }

    pub(crate) fn name(&self) -> &str {
        if self.name.is_empty() {
            "custom"
        } else {
            &self.name
        }
    }

    pub(crate) fn marks_its_end(&self) -> bool {
        self.rules.iter().any(|rule| rule.0 == Role::End)
    }

    pub(crate) fn read(&self, event: &Event, out: &mut Output) {
        for Rule(role, path, condition) in &self.rules {
            out.apply(*role, path, condition, event);
        }
        out.usage
            .read_paths(event.json, &mut self.counts.iter().map(String::as_str));
    }
}
