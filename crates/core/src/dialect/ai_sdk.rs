//! Vercel's AI SDK: the UI message stream, and the older data stream of `0:"text"` lines.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

/// `{"type":"start"}` alone is not a signature: many streams open like that.
pub(super) const DIALECT: Dialect = Dialect {
    name: "ai-sdk",
    signatures: "type=start-step \
        type=text-start|reasoning-start&id \
        type=tool-input-*&toolCallId \
        type=text-delta|reasoning-delta&delta|text|textDelta \
        type=error|finish&errorText|finishReason \
        $event=f:|b:|9:|d:&messageId|toolCallId|finishReason \
        $event=0:|g:|3:&$=\"*",
    read,
    marks_its_end: true,
};

const OPENING: Rule = Rule(Id, "messageId", "type=start");
const ABORT: Rule = Rule(Abort, "reason", "type=abort");

/// These rules also apply before a stream's dialect is known. A stream that times out before its
/// first step has no other events.
pub(super) const BEFORE_DETECTION: &[Rule] = &[OPENING, ABORT];

/// An app may relay the SDK's `fullStream`, whose deltas have other names.
const RULES: &[Rule] = &[
    OPENING,
    ABORT,
    Rule(Content, "delta|text|textDelta", "type=text-delta"),
    Rule(Reasoning, "delta|text", "type=reasoning-delta"),
    Rule(Tool, "", "type=tool-input-*"),
    Rule(End, "", "type=finish"),
    Rule(Id, "messageId", "$event=f:"),
    Rule(Content, "$", "$event=0:&$"),
    Rule(Reasoning, "$", "$event=g:"),
    Rule(Tool, "", "$event=b:|c:|9:"),
    Rule(End, "", "$event=d:&$"),
    Rule(Error, "", "$event=3:"),
    Rule(Error, "", "finishReason=error"),
];

const USAGE: &str = usage_paths! {
    input: "usage.promptTokens",
    cached: "-",
    output: "usage.completionTokens",
};

fn read(event: &Event, out: &mut Output) {
    out.apply_rules(RULES, event);
    // Each step reports its own usage too, but only the last line has the sum.
    if event.name == b"d:" {
        out.usage.read(event.json, USAGE);
    }
}

/// React's server components and actions come in lines like those of the data stream. Their first
/// lines tell them apart: they use other prefixes, and refer to each other with `$`.
pub(crate) fn is_react_flight(event: &Event) -> bool {
    match event.name {
        b"1:" | b"4:" | b"5:" | b"6:" | b"7:" => true,
        b"0:" | b"3:" if event.json.is_container() => true,
        [_, b':'] => {
            event.meets("$=$@*|$Sreact.*|$undefined") || is_reference(event.json.raw_string())
        }
        _ => false,
    }
}

/// Whether a text refers to another of React's lines, as `$L1a` does.
fn is_reference(text: &[u8]) -> bool {
    let row = text.strip_prefix(b"$L").unwrap_or_default();
    !row.is_empty() && row.iter().all(u8::is_ascii_hexdigit)
}
