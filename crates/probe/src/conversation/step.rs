//! One tool call and its result, made from a seed.

use fastrand::Rng;
use serde_json::{Map, Value};

use super::tools::{TOOLS, Tool};

/// The characters of a call without its result: the remark, its name, its arguments and the markup around it.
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
    /// The same arguments give the same bytes. The call and its result have about `chars` characters together.
    pub fn new(seed: u64, index: u32, chars: usize) -> Self {
        let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ u64::from(index));
        let tool = &TOOLS[index as usize % TOOLS.len()];
        let mut arguments = Map::new();
        for &parameter in tool.parameters {
            let value = match parameter {
                "path" => format!("shop/{}.py", pick(&mut rng, &NOUNS)),
                _ => function_name(&mut rng),
            };
            arguments.insert(parameter.into(), value.into());
        }
        let length = chars.saturating_sub(CALL_CHARS).max(20);
        let mut result = format!("# {index}\n");
        while result.len() < length {
            result += &line_of_code(&mut rng);
        }
        result.truncate(length);
        let remark = format!("I see code for a {}.", pick(&mut rng, &NOUNS));
        Self {
            id: format!("c{index:08}"),
            remark,
            tool,
            arguments: arguments.into(),
            result,
        }
    }
}

fn pick(rng: &mut Rng, words: &[&'static str]) -> &'static str {
    words[rng.usize(..words.len())]
}

fn function_name(rng: &mut Rng) -> String {
    format!("{}_{}", pick(rng, &VERBS), pick(rng, &NOUNS))
}

fn line_of_code(rng: &mut Rng) -> String {
    let name = function_name(rng);
    let a = pick(rng, &NOUNS);
    let b = pick(rng, &NOUNS);
    let number = rng.u32(2..500);
    match rng.u8(..5) {
        0 => format!("def {name}({a}, {b}=None):\n"),
        1 => format!("    {a} = {name}({b}, limit={number})\n"),
        2 => format!("    if {a}.{b} > {number}: raise ValueError({a})\n"),
        3 => format!("    for {a} in {b}s: {name}({a})\n"),
        _ => format!("    return {a}.{name}() + {b}\n"),
    }
}
