//! Vercel's AI SDK: the UI message stream, and the older data stream of `0:"text"` lines.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output};

/// `{"type":"start"}` alone is no sign: many streams open like that.
pub(super) const DIALECT: Dialect = Dialect {
    name: "ai-sdk",
    signs: &[
        "type=start-step|text-start|reasoning-start|tool-input-*",
        "type=text-delta|reasoning-delta&delta",
        "type=error|finish&errorText|finishReason",
        // React's server components have such lines too, with other things in them.
        "$event=f:|b:|9:|d:&messageId|toolCallId|finishReason",
        "$event=0:|g:|3:&$=\"*",
    ],
    read,
    marks_its_end: true,
};

/// The opening event comes before any sign.
pub(crate) const OPENING: Rule = Rule(Id, "messageId", "type=start");

const RULES: &[Rule] = &[
    OPENING,
    Rule(Content, "delta", "type=text-delta"),
    Rule(Reasoning, "delta", "type=reasoning-delta"),
    Rule(Tool, "", "type=tool-input-*"),
    Rule(End, "", "type=finish|abort"),
    Rule(Id, "messageId", "$event=f:"),
    Rule(Content, "$", "$event=0:&$"),
    Rule(Reasoning, "$", "$event=g:"),
    Rule(Tool, "", "$event=b:|c:|9:"),
    Rule(End, "", "$event=d:&$"),
    Rule(Error, "", "$event=3:"),
    Rule(Error, "", "finishReason=error"),
];

fn read(event: &Event, out: &mut Output) {
    // Each step has its usage too; the last line has the sum.
    out.read_by(
        RULES,
        if event.name == b"d:" {
            "usage.promptTokens - usage.completionTokens"
        } else {
            ""
        },
        event,
    );
}
