//! One tool call and its result, made from a seed.

use fastrand::Rng;
use serde_json::Value;

use super::tools::{TOOLS, Tool};

/// What a call weighs beside its result: the remark, its name, its arguments and the markup around it.
pub const CALL_CHARS: usize = 95;

const NOUNS: [&str; 12] = [
    "order", "invoice", "line", "price", "tax", "refund", "account", "total", "batch", "rate",
    "coupon", "ledger",
];
const VERBS: [&str; 8] = [
    "load", "round", "merge", "check", "apply", "split", "parse", "store",
];

pub struct Step {
    /// Nine letters and digits, which even the strictest server takes.
    pub id: String,
    /// What the agent says before the call. Without it, a small model learns to answer with nothing.
    pub remark: String,
    pub tool: &'static Tool,
    pub arguments: Value,
    pub result: String,
}

impl Step {
    /// The same arguments give the same bytes. Call and result weigh about `chars` together.
    pub fn new(seed: u64, index: u32, chars: usize) -> Self {
        let mut dice = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ u64::from(index));
        let tool = &TOOLS[index as usize % TOOLS.len()];
        let argument = |&name: &&'static str| match name {
            "path" => (name, format!("shop/{}.py", pick(&mut dice, &NOUNS))),
            _ => (name, function(&mut dice)),
        };
        let arguments = tool.parameters.iter().map(argument).collect();
        let (mut result, length) = (
            format!("# {index}\n"),
            chars.saturating_sub(CALL_CHARS).max(20),
        );
        while result.len() < length {
            result += &line(&mut dice);
        }
        result.truncate(length);
        let remark = format!("I see code for a {}.", pick(&mut dice, &NOUNS));
        Self {
            id: format!("c{index:08}"),
            remark,
            tool,
            arguments,
            result,
        }
    }
}

fn pick(dice: &mut Rng, words: &[&'static str]) -> &'static str {
    words[dice.usize(..words.len())]
}

fn function(dice: &mut Rng) -> String {
    format!("{}_{}", pick(dice, &VERBS), pick(dice, &NOUNS))
}

fn line(dice: &mut Rng) -> String {
    let (name, a, b, number) = (
        function(dice),
        pick(dice, &NOUNS),
        pick(dice, &NOUNS),
        dice.u32(2..500),
    );
    match dice.u8(..5) {
        0 => format!("def {name}({a}, {b}=None):\n"),
        1 => format!("    {a} = {name}({b}, limit={number})\n"),
        2 => format!("    if {a}.{b} > {number}: raise ValueError({a})\n"),
        3 => format!("    for {a} in {b}s: {name}({a})\n"),
        _ => format!("    return {a}.{name}() + {b}\n"),
    }
}
