//! The words: what is asked and answered, and the copy of the placeholders.

use serde::{Deserialize, Serialize};

pub const MAX_TEXT_CHARS: usize = 20_000;

/// Each sample has a name, and then a prompt, its fast answer and its full one.
pub const SAMPLES: &[(&str, [&str; 3])] = &[
    (
        "Prose and a list",
        [
            "How do I keep a sourdough starter alive while I travel?",
            "Feed it, then put it in the fridge. It keeps there for about two weeks.",
            include_str!("../samples/list.md"),
        ],
    ),
    (
        "Code and a table",
        [
            "How do I retry a request that failed?",
            "Try again a few times, and double the pause before each try.",
            include_str!("../samples/code.md"),
        ],
    ),
    (
        "中文 · 日本語",
        [
            "怎样泡好一杯绿茶？",
            "用八十度的水，泡两分钟。",
            include_str!("../samples/cjk.md"),
        ],
    ),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texts {
    pub prompt: String,
    /// The answer, in Markdown.
    pub answer: String,
    pub reasoning: String,
    /// The fast model's answer, in Markdown.
    pub quick_answer: String,
    pub waiting: String,
    pub placeholder: String,
    pub thinking: String,
    pub thought: String,
    pub deeper: String,
    pub background: String,
    pub ready: String,
    pub error: String,
}

impl Default for Texts {
    fn default() -> Self {
        let [prompt, quick_answer, answer] = SAMPLES[0].1.map(String::from);
        Self {
            prompt,
            answer,
            reasoning: include_str!("../samples/reasoning.md").into(),
            quick_answer,
            waiting: "Working on it".into(),
            placeholder: "Good question. Let me look into that…".into(),
            thinking: "Thinking…".into(),
            thought: "Thought process".into(),
            deeper: "Get the deeper one".into(),
            background: "This runs in the background. You will get a notice when it is done."
                .into(),
            ready: "Your answer is ready".into(),
            error: "The answer broke off. Please try again.".into(),
        }
    }
}

/// A text's name in a link, its label, and the accessor of its field.
pub type TextSetting = (&'static str, &'static str, fn(&mut Texts) -> &mut String);

impl Texts {
    pub const STREAMED: &[TextSetting] = &[
        ("answer", "Answer (Markdown)", |it| &mut it.answer),
        ("reasoning", "Reasoning", |it| &mut it.reasoning),
        ("quick_answer", "Fast answer (Markdown)", |it| {
            &mut it.quick_answer
        }),
    ];

    pub const COPY: &[TextSetting] = &[
        ("waiting", "Beside the spinner", |it| &mut it.waiting),
        ("placeholder", "Streamed placeholder", |it| {
            &mut it.placeholder
        }),
        ("thinking", "While thinking", |it| &mut it.thinking),
        ("thought", "After thinking", |it| &mut it.thought),
        ("deeper", "Button under a fast answer", |it| &mut it.deeper),
        ("background", "In the background", |it| &mut it.background),
        ("ready", "Notice when done", |it| &mut it.ready),
        ("error", "After an error", |it| &mut it.error),
    ];

    pub const PROMPT: TextSetting = ("prompt", "Prompt", |it| &mut it.prompt);
}
