use super::common::{ANSWER, Strategy};

pub const STRATEGY: Strategy = Strategy {
    name: "blank",
    title: "Blank",
    summary: "Nothing shows until the answer does.",
    css: "",
    markup: |_, _| ANSWER.into(),
};
