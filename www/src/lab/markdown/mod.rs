//! Markdown that is still being written. Nothing in an answer becomes HTML: elements are made one
//! by one from a fixed list, and all else is text.

mod direction;
mod heal;
mod shape;
mod tree;
mod view;

pub use direction::direction;
pub use shape::{Shape, broken_promise, parse_promise};
pub use view::{Completeness, MarkdownView};

/// The words of a text without its Markdown syntax, as a screen reader should hear them.
pub fn spoken(text: &str) -> String {
    tree::parse(text)
        .iter()
        .map(|(_, block)| block.text())
        .collect::<Vec<_>>()
        .join(" ")
}
