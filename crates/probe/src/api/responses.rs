//! OpenAI's Responses.

use serde_json::{Value, json};

use crate::conversation::{Conversation, Tool, Turn};

pub fn body(conversation: &Conversation) -> Value {
    let items = |turn: &Turn| match turn {
        Turn::User(text) => vec![json!({"role": "user", "content": text})],
        Turn::Step(step) => vec![
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.remark}]}),
            json!({"type": "function_call", "call_id": step.id, "name": step.tool.name, "arguments": step.arguments.to_string()}),
            json!({"type": "function_call_output", "call_id": step.id, "output": step.result}),
        ],
    };
    let tool = |tool: &&Tool| {
        let mut json = tool.json("parameters");
        json["type"] = "function".into();
        json
    };
    json!({
        "instructions": conversation.system,
        "input": conversation.turns.iter().flat_map(items).collect::<Value>(),
        "tools": conversation.tools.iter().map(tool).collect::<Value>(),
        // The provider would keep every prompt otherwise.
        "store": false,
    })
}
