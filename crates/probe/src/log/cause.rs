//! Why a prompt changed.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Serialize;

/// The likely reason why a prompt stops sharing its prefix with the one before.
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
    /// Names the cause, as in "a timestamp".
    pub fn description(self) -> &'static str {
        match self {
            Self::Timestamp => "a timestamp",
            Self::Id => "an id",
            Self::Number => "a changing number",
            Self::WhiteSpace => "white space",
            Self::ReorderedTools => "reordered tools",
            Self::OtherTools => "tools added or taken away",
            Self::ReorderedKeys => "reordered keys",
            Self::DroppedHistory => "dropped history",
            Self::InsertedMessage => "an inserted message",
            Self::LastMessage => "a new last message",
            Self::Edited => "edited text",
            Self::Model => "another model",
            Self::Setting => "a changed setting",
            Self::CacheKey => "another cache key",
        }
    }

    /// Says what to do about the cause.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Timestamp | Self::Id | Self::Number => {
                "Move what changes to the end of the prompt, after the history."
            }
            Self::WhiteSpace => "Build the text the same way each time.",
            Self::ReorderedTools => "Sort the tools by name.",
            Self::OtherTools => "Send the same tools for a whole session.",
            Self::ReorderedKeys => "Write JSON with its keys in a fixed order.",
            Self::DroppedHistory => "Trim the history seldom, and much at a time.",
            Self::InsertedMessage => "Add messages only at the end.",
            Self::LastMessage => "A new last message costs only that message's tokens.",
            Self::Edited => "Leave earlier text as it was sent.",
            Self::Model => "Keep to one model in a session, since each has its own cache.",
            Self::Setting => {
                "At Anthropic, a change of tool_choice or thinking loses the cached messages."
            }
            Self::CacheKey => "Keep one prompt_cache_key for a session.",
        }
    }
}

/// A cause is looked for within this many characters on each side of a difference.
const CONTEXT_CHARS: usize = 64;

static UUID: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"]));

static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let weekdays = "mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun";
    let months = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
    any_of(&[
        // 9:59 AM
        r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?",
        // 2026-03-01T09:00:59
        r"\d{4}[-/.年]\d\d?[-/.月]\d\d?(T\d\d:\d\d(:\d\d([.,]\d+)?)?)?",
        // 1.3.2026
        r"\b\d\d?[/.]\d\d?[/.]\d{4}",
        // 20260301T090059
        r"\b\d{8}T\d{6}",
        // 1772355659, which is Unix time, also in smaller units
        r"\b1[5-9]\d{8}(\d{3}|\d{6}|\d{9})?(\.\d+)?\b",
        // Sunday, March 1
        &format!(
            r"\b(({weekdays})(day)?,? )?(({months})[a-z]*\.? \d\d?\b|\d\d? ({months})[a-z]*\b)"
        ),
    ])
});

static OTHER_ID: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        // session: brave-otter
        r#"\b(id|session|request|trace|user)["']?\s*[:=#]\s*["']?[\w-]+"#,
        // 9f1c2d3e
        r"\b[0-9a-f]{8,}\b",
        // req_8fK2mQx
        r"[\w-]*([a-z]\d+[a-z]|\d[a-z]+\d|[a-z][-_]\d{3})[\w-]*",
    ])
});

static NUMBER: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"\d+([.,]\d+)*"]));

/// Makes a pattern that matches any of the alternatives, in upper or lower case.
fn any_of(alternatives: &[&str]) -> Regex {
    Regex::new(&format!("(?i){}", alternatives.join("|"))).expect("the pattern is valid")
}

/// Finds the cause for a block of text that only the later prompt has.
pub fn of_added_text(text: &str) -> Cause {
    if UUID.is_match(text) {
        Cause::Id
    } else if TIMESTAMP.is_match(text) {
        Cause::Timestamp
    } else {
        Cause::Edited
    }
}

/// Finds the cause for two texts whose first `prefix_chars` characters are equal.
pub fn of_changed_text(before: &str, now: &str, prefix_chars: usize) -> Cause {
    if before.split_whitespace().eq(now.split_whitespace()) {
        return Cause::WhiteSpace;
    }
    let patterns = [
        (&UUID, Cause::Id),
        (&TIMESTAMP, Cause::Timestamp),
        (&OTHER_ID, Cause::Id),
        (&NUMBER, Cause::Number),
    ];
    for (pattern, cause) in patterns {
        if matches_at(pattern, before, prefix_chars) && matches_at(pattern, now, prefix_chars) {
            return cause;
        }
    }
    Cause::Edited
}

/// True if a match covers the character at `position`, or ends just before it.
fn matches_at(pattern: &Regex, text: &str, position: usize) -> bool {
    let start = position.saturating_sub(CONTEXT_CHARS);
    let context: String = text.chars().skip(start).take(2 * CONTEXT_CHARS).collect();
    let byte_offset = match context.char_indices().nth(position - start) {
        Some((offset, _)) => offset,
        None => context.len(),
    };
    pattern
        .find_iter(&context)
        .any(|found| (found.start()..=found.end()).contains(&byte_offset))
}
