//! "Copy this strategy": a pane as code that works as it is.
//!
//! The markup and the CSS are the pane's own. The player in `js/handover` follows the same rules as the
//! lab's, and `tests/browser/handover.test.js` holds the two together.

mod html;
mod jsx;
mod react;

pub use html::html_page;
pub use react::react_component;

use super::setup::Pane;
use super::strategies::COMMON_CSS;

/// What both kinds of copy need, each before the files that import it.
const PLAYER: [&str; 4] = [
    include_str!("../../../js/handover/markdown.js"),
    include_str!("../../../js/handover/heal.js"),
    include_str!("../../../js/handover/reveal.js"),
    include_str!("../../../js/handover/playback.js"),
];

/// The player and some more modules, as one module that exports nothing.
fn player_with(modules: &[&str]) -> String {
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

fn css_of(pane: &Pane) -> String {
    [COMMON_CSS, pane.strategy().css].join("\n")
}

/// Puts each value in the place of its `@@name@@`. A value is never searched for further names.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut filled = String::new();
    for piece in template.split("@@") {
        let value = values.iter().find(|(name, _)| *name == piece);
        filled += value.map_or(piece, |(_, value)| value);
    }
    filled
}
