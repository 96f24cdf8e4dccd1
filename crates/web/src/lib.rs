//! The firstink kit: measures streamed answers where a person waits for them.
//!
//! JavaScript apps get it as a wasm module behind a small loader. A Rust front end uses [`Kit`]:
//!
//! ```no_run
//! use firstink_core::Field;
//! use firstink_web::{Kit, Options};
//!
//! let mut kit = Kit::install(Options::default().endpoint("http://127.0.0.1:4747").label("surface", "chat"));
//! kit.on_record(|record| println!("waited {:?} ms", record.number(Field::WaitMs)));
//! ```

// The decisions are in `turn`, `search`, `text` and `heartbeat`, which take times and strings and are
// tested without a browser. `screen` looks at the page, and `engine` ties the two together.

mod answer;
mod browser;
mod by_hand;
mod channels;
mod closing;
mod connection;
mod deliver;
mod engine;
mod exchange;
mod facts;
mod heartbeat;
mod kit;
mod leaving;
mod message;
mod record_object;
mod request;
mod screen;
mod search;
mod settings;
mod text;
mod trace;
mod turn;
mod turn_search;

pub use by_hand::Turn;
pub use kit::{Kit, Options};
#[doc(hidden)]
pub use message::{Interest, receive, receive_chunk};
