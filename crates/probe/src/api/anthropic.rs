//! Anthropic's Messages.

use serde_json::{Value, json};

use crate::conversation::{Conversation, Turn};

/// A content block, and the role of the message that it belongs in.
struct Block {
    role: &'static str,
    json: Value,
}

pub fn body(conversation: &Conversation) -> Value {
    let mut blocks: Vec<_> = conversation.turns.iter().flat_map(blocks_of).collect();
    // Anthropic caches nothing without a mark. The next request finds this mark by looking back from its own.
    if let Some(last) = blocks.last_mut() {
        last.json["cache_control"] = json!({"type": "ephemeral"});
    }
    let messages: Value = blocks
        .chunk_by(|a, b| a.role == b.role)
        .map(message)
        .collect();
    let tools: Value = conversation
        .tools
        .iter()
        .map(|tool| tool.json("input_schema"))
        .collect();
    json!({"system": conversation.system, "messages": messages, "tools": tools})
}

fn blocks_of(turn: &Turn) -> Vec<Block> {
    match turn {
        Turn::User(text) => vec![Block {
            role: "user",
            json: json!({"type": "text", "text": text}),
        }],
        Turn::Step(step) => vec![
            Block {
                role: "assistant",
                json: json!({"type": "text", "text": step.remark}),
            },
            Block {
                role: "assistant",
                json: json!({
                    "type": "tool_use",
                    "id": step.id,
                    "name": step.tool.name,
                    "input": step.arguments,
                }),
            },
            Block {
                role: "user",
                json: json!({"type": "tool_result", "tool_use_id": step.id, "content": step.result}),
            },
        ],
    }
}

/// Joins consecutive blocks of one role into a message.
fn message(blocks: &[Block]) -> Value {
    let content: Vec<_> = blocks.iter().map(|block| &block.json).collect();
    json!({"role": blocks[0].role, "content": content})
}
