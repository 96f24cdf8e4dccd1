//! Anthropic's Messages.

use serde_json::{Value, json};

use crate::conversation::{Conversation, Turn};

pub fn body(conversation: &Conversation) -> Value {
    let blocks = |turn: &Turn| match turn {
        Turn::User(text) => vec![("user", json!({"type": "text", "text": text}))],
        Turn::Step(step) => vec![
            ("assistant", json!({"type": "text", "text": step.remark})),
            (
                "assistant",
                json!({"type": "tool_use", "id": step.id, "name": step.tool.name, "input": step.arguments}),
            ),
            (
                "user",
                json!({"type": "tool_result", "tool_use_id": step.id, "content": step.result}),
            ),
        ],
    };
    let mut blocks: Vec<_> = conversation.turns.iter().flat_map(blocks).collect();
    // Nothing is cached without a mark. The next request finds this one by looking back from its own.
    if let Some((_, last)) = blocks.last_mut() {
        last["cache_control"] = json!({"type": "ephemeral"});
    }
    let message = |same: &[(&str, Value)]| json!({"role": same[0].0, "content": same.iter().map(|(_, block)| block).collect::<Vec<_>>()});
    json!({
        "system": conversation.system,
        "messages": blocks.chunk_by(|a, b| a.0 == b.0).map(message).collect::<Value>(),
        "tools": conversation.tools.iter().map(|tool| tool.json("input_schema")).collect::<Value>(),
    })
}
