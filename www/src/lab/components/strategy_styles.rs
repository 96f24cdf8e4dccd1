use leptos::prelude::*;

use crate::lab::strategies::{COMMON_CSS, STRATEGIES};

/// The CSS of all strategies.
#[component]
pub fn StrategyStyles() -> impl IntoView {
    let mut css = COMMON_CSS.to_owned();
    for strategy in STRATEGIES {
        css += strategy.css;
    }
    view! { <style>{css}</style> }
}
