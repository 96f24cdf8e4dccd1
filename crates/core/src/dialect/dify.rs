//! Dify's chat apps, agents and workflows.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

pub(super) const DIALECT: Dialect = Dialect {
    name: "dify",
    signatures: "task_id&event=workflow_started|agent_thought|agent_message|text_chunk|message_end \
        task_id|message_id&event=message&answer",
    read,
    marks_its_end: true,
};

/// An agent's `thought` only repeats its messages.
const RULES: &[Rule] = &[
    Rule(Content, "answer", "event=message|agent_message"),
    Rule(Content, "data.text", "event=text_chunk"),
    Rule(Tool, "", "event=agent_thought&tool"),
    Rule(Id, "message_id|workflow_run_id", ""),
    Rule(
        End,
        "",
        "event=message_end|workflow_finished|workflow_paused",
    ),
    // An answer that is not streamed is one message, with its usage.
    Rule(End, "", "event=message&metadata.usage"),
    Rule(Error, "code", "event=error"),
    Rule(Error, "", "event=workflow_finished&data.status=failed"),
    Rule(Cancel, "", "event=workflow_finished&data.status=stopped"),
];

const USAGE: &str = usage_paths! {
    input: "metadata.usage.prompt_tokens",
    cached: "-",
    output: "metadata.usage.completion_tokens",
};

fn read(event: &Event, out: &mut Output) {
    out.apply_rules(RULES, event);
    out.usage.read(event.json, USAGE);
}
