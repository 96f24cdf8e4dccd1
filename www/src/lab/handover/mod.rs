//! "Copy this strategy": a pane as code that works as it is.
//!
//! The markup and the CSS are the pane's own. The player in `js/handover` follows the same rules as the
//! lab's, and `tests/browser/handover.test.js` checks that the two agree.

mod html;
mod jsx;
mod react;
mod template;

pub use html::html_page;
pub use react::react_component;
