use super::common::{ANSWER, Strategy, ring};

pub const STRATEGY: Strategy = Strategy {
    name: "spinner",
    title: "Spinner",
    summary: "Says that something is happening, and no more.",
    css: "",
    markup: |_, texts| format!("{}\n{ANSWER}", ring(&texts.waiting)),
};
