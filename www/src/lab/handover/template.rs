//! Fills the template of a copy, and provides the parts that both kinds of copy have.

use crate::lab::setup::Pane;
use crate::lab::strategies::COMMON_CSS;

/// The modules of the player, each before those that import it.
const PLAYER: [&str; 4] = [
    include_str!("../../../js/handover/markdown.js"),
    include_str!("../../../js/handover/heal.js"),
    include_str!("../../../js/handover/reveal.js"),
    include_str!("../../../js/handover/playback.js"),
];

/// Joins the player and some more modules into one module that exports nothing.
pub fn player_with(modules: &[&str]) -> String {
    let mut code = String::new();
    for module in PLAYER.iter().chain(modules) {
        for line in module.lines().filter(|line| !line.starts_with("import ")) {
            code += line.strip_prefix("export ").unwrap_or(line);
            code += "\n";
        }
        code += "\n";
    }
    code.replace("\n\n\n", "\n\n")
}

pub fn css_of(pane: &Pane) -> String {
    [COMMON_CSS, pane.strategy().css].join("\n")
}

/// Puts each value in the place of its `@@name@@`. A value is never searched for further names.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut filled = String::new();
    for piece in template.split("@@") {
        match values.iter().find(|(name, _)| *name == piece) {
            Some((_, value)) => filled += value,
            None => filled += piece,
        }
    }
    filled
}
