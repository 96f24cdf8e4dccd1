//! The coding agent's four tools. They are terse, so that the whole conversation fits a few hundred tokens.

use serde_json::{Value, json};

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    pub parameters: &'static [&'static str],
}

pub static TOOLS: [Tool; 4] = [
    Tool {
        name: "read_file",
        description: "Show a file",
        parameters: &["path"],
    },
    Tool {
        name: "run_tests",
        description: "Run a file's tests",
        parameters: &["path"],
    },
    Tool {
        name: "grep",
        description: "Search the code",
        parameters: &["pattern"],
    },
    Tool {
        name: "edit_file",
        description: "Change a file",
        parameters: &["path", "patch"],
    },
];

/// The number of orders in which the four tools can stand.
pub const TOOL_ORDERS: u32 = 24;

impl Tool {
    /// `schema_key` is the API's name for the schema of the arguments.
    pub fn json(&self, schema_key: &str) -> Value {
        let properties: Value = self
            .parameters
            .iter()
            .map(|&name| (name, json!({"type": "string"})))
            .collect();
        let schema =
            json!({"type": "object", "properties": properties, "required": self.parameters});
        json!({"name": self.name, "description": self.description, schema_key: schema})
    }
}

/// Each number under [`TOOL_ORDERS`] gives a different order. The orders of consecutive numbers differ in the very first tool.
pub fn in_order(mut number: u32) -> Vec<&'static Tool> {
    let mut remaining: Vec<_> = TOOLS.iter().collect();
    let mut ordered = Vec::new();
    while !remaining.is_empty() {
        let choices = remaining.len() as u32;
        ordered.push(remaining.remove((number % choices) as usize));
        number /= choices;
    }
    ordered
}
