//! OpenAI's chat completions.

use serde_json::{Value, json};

use crate::conversation::{Conversation, Turn};

pub fn body(conversation: &Conversation) -> Value {
    let mut messages = vec![json!({"role": "system", "content": conversation.system})];
    for turn in &conversation.turns {
        match turn {
            Turn::User(text) => messages.push(json!({"role": "user", "content": text})),
            Turn::Step(step) => {
                let function =
                    json!({"name": step.tool.name, "arguments": step.arguments.to_string()});
                let call = json!({"id": step.id, "type": "function", "function": function});
                messages.push(
                    json!({"role": "assistant", "content": step.remark, "tool_calls": [call]}),
                );
                messages
                    .push(json!({"role": "tool", "tool_call_id": step.id, "content": step.result}));
            }
        }
    }
    let tools = conversation
        .tools
        .iter()
        .map(|tool| json!({"type": "function", "function": tool.json("parameters")}));
    json!({"messages": messages, "tools": tools.collect::<Value>()})
}
