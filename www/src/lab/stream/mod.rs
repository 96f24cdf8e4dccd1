//! What arrives, and when.

mod replay;
mod script;
mod simulate;
mod streams;
mod tokens;

pub use script::{Chunk, End, Finish, Script};
pub use streams::{NamedStream, Streams};
pub use tokens::{ends_word, is_unspaced};
