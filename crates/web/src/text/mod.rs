//! Compares an answer's text with the page's, and keeps the times of the frames that showed it.
//! Nothing here touches the browser.

mod keys;
mod paint_log;
mod track;
mod values;

pub use keys::{Keys, survives_rendering};
pub use paint_log::PaintLog;
pub use track::{Tail, TailMatch, Track};
pub use values::JsonValues;

/// A label such as "Assistant:" has fewer characters than this.
pub const MAX_LABEL: usize = 24;

pub fn ends_a_sentence(character: char) -> bool {
    matches!(
        character,
        '.' | '!' | '?' | '…' | '。' | '！' | '？' | '؟' | '।'
    )
}
