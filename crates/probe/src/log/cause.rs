//! Why a prompt changed.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Serialize;

/// The likely reason for a prefix's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "`words` describes each")]
pub enum Cause {
    Timestamp,
    Id,
    Number,
    WhiteSpace,
    ReorderedTools,
    OtherTools,
    ReorderedKeys,
    DroppedHistory,
    InsertedMessage,
    LastMessage,
    Edited,
    Model,
    Setting,
    CacheKey,
}

impl Cause {
    /// What it is, and what to do about it.
    pub fn words(self) -> (&'static str, &'static str) {
        const MOVE: &str = "Move what changes to the end of the prompt, after the history.";
        match self {
            Self::Timestamp => ("a timestamp", MOVE),
            Self::Id => ("an id", MOVE),
            Self::Number => ("a changing number", MOVE),
            Self::WhiteSpace => ("white space", "Build the text the same way each time."),
            Self::ReorderedTools => ("reordered tools", "Sort the tools by name."),
            Self::OtherTools => (
                "tools added or taken away",
                "Send the same tools for a whole session.",
            ),
            Self::ReorderedKeys => (
                "reordered keys",
                "Write JSON with its keys in a fixed order.",
            ),
            Self::DroppedHistory => (
                "dropped history",
                "Trim the history seldom, and much at a time.",
            ),
            Self::InsertedMessage => ("an inserted message", "Add messages only at the end."),
            Self::LastMessage => (
                "a new last message",
                "A new last message costs only that message's tokens.",
            ),
            Self::Edited => ("edited text", "Leave earlier text as it was sent."),
            Self::Model => (
                "another model",
                "Keep to one model in a session, since each has its own cache.",
            ),
            Self::Setting => (
                "a changed setting",
                "At Anthropic, a change of tool_choice or thinking loses the cached messages.",
            ),
            Self::CacheKey => (
                "another cache key",
                "Keep one prompt_cache_key for a session.",
            ),
        }
    }
}

/// What a text may hold that changes by itself. The first that fits counts.
static PATTERNS: LazyLock<[(Cause, Regex); 4]> = LazyLock::new(|| {
    let names = "mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun";
    let months = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
    let time = [
        r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?",
        r"\d{4}[-/.年]\d\d?[-/.月]\d\d?(T\d\d:\d\d(:\d\d([.,]\d+)?)?)?|\b\d\d?[/.]\d\d?[/.]\d{4}|\b\d{8}T\d{6}",
        r"\b1[5-9]\d{8}(\d{3}|\d{6}|\d{9})?(\.\d+)?\b",
        &format!(r"\b(({names})(day)?,? )?(({months})[a-z]*\.? \d\d?\b|\d\d? ({months})[a-z]*\b)"),
    ];
    [
        (Cause::Id, r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}".into()),
        (Cause::Timestamp, time.join("|")),
        (Cause::Id, r"\b(id|session|request|trace|user)[\x22']?\s*[:=#]\s*[\x22']?[\w-]+|\b[0-9a-f]{8,}\b|[\w-]*([a-z]\d+[a-z]|\d[a-z]+\d|[a-z][-_]\d{3})[\w-]*".into()),
        (Cause::Number, r"\d+([.,]\d+)*".into()),
    ]
    .map(|(cause, pattern): (_, String)| (cause, Regex::new(&format!("(?i){pattern}")).expect("the pattern is valid")))
});

/// Of a block that only one of two prompts has.
pub fn of_added(text: &str) -> Cause {
    PATTERNS[..2]
        .iter()
        .find(|(_, pattern)| pattern.is_match(text))
        .map_or(Cause::Edited, |(cause, _)| *cause)
}

/// Of two texts whose first `same` characters are equal.
pub fn of_texts(before: &str, now: &str, same: usize) -> Cause {
    if before.split_whitespace().eq(now.split_whitespace()) {
        return Cause::WhiteSpace;
    }
    let from = same.saturating_sub(64);
    let fits = |pattern: &Regex, text: &str| {
        let near: String = text.chars().skip(from).take(128).collect();
        let at = near
            .char_indices()
            .nth(same - from)
            .map_or(near.len(), |(at, _)| at);
        pattern
            .find_iter(&near)
            .any(|found| (found.start()..=found.end()).contains(&at))
    };
    let found = PATTERNS
        .iter()
        .find(|(_, pattern)| fits(pattern, before) && fits(pattern, now));
    found.map_or(Cause::Edited, |(cause, _)| *cause)
}
