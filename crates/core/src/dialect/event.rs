//! One wire event, and the conditions that it can meet. `rules.rs` explains their syntax.

use crate::json::Json;

#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    /// The SSE event's name, or what another framing has in its place. It is often empty.
    pub name: &'a [u8],
    pub data: &'a [u8],
    /// The data as JSON. It is null if the data is not JSON.
    pub json: Json<'a>,
}

impl Event<'_> {
    /// Whether the event is OpenAI's `[DONE]`, with which many other streams end too.
    pub fn is_done_marker(&self) -> bool {
        self.data.trim_ascii() == b"[DONE]"
    }

    /// Whether the event meets any of these conditions, which are separated by spaces.
    pub fn meets_any(&self, conditions: &str) -> bool {
        conditions
            .split_ascii_whitespace()
            .any(|condition| self.meets(condition))
    }

    /// Whether the event passes all tests of a condition, which are joined by `&`.
    pub fn meets(&self, condition: &str) -> bool {
        condition
            .as_bytes()
            .split(|&byte| byte == b'&')
            .all(|test| self.passes(test))
    }

    /// A test is `PATH` or `PATH=PATTERNS`. The empty test always passes.
    fn passes(&self, test: &[u8]) -> bool {
        let mut sides = test.splitn(2, |&byte| byte == b'=');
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
                b"\"*" => !value.raw_string().is_empty(),
                [start @ .., b'*'] => found.starts_with(start),
                [b'*', end @ ..] => found.ends_with(end),
                exact => found == exact,
            })
    }
}
