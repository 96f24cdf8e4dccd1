//! OpenAI's Responses.

use serde_json::{Value, json};

use crate::conversation::{Conversation, Tool, Turn};

pub fn body(conversation: &Conversation) -> Value {
    let input: Value = conversation.turns.iter().flat_map(items_of).collect();
    let tools: Value = conversation.tools.iter().copied().map(function).collect();
    json!({
        "instructions": conversation.system,
        "input": input,
        "tools": tools,
        // The provider would keep every prompt otherwise.
        "store": false,
    })
}

fn items_of(turn: &Turn) -> Vec<Value> {
    match turn {
        Turn::User(text) => vec![json!({"role": "user", "content": text})],
        Turn::Step(step) => vec![
            json!({
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": step.remark}],
            }),
            json!({
                "type": "function_call",
                "call_id": step.id,
                "name": step.tool.name,
                "arguments": step.arguments.to_string(),
            }),
            json!({"type": "function_call_output", "call_id": step.id, "output": step.result}),
        ],
    }
}

fn function(tool: &Tool) -> Value {
    let mut json = tool.json("parameters");
    json["type"] = "function".into();
    json
}
