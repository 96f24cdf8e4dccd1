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

/// In how many orders they can stand.
pub const ORDERS: u32 = 24;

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

/// Each number under [`ORDERS`] gives another order. Neighbours differ in the very first tool.
pub fn in_order(mut number: u32) -> Vec<&'static Tool> {
    let mut left: Vec<_> = TOOLS.iter().collect();
    let take = |count: u32| {
        let tool = left.remove((number % count) as usize);
        number /= count;
        tool
    };
    (1..=4).rev().map(take).collect()
}
