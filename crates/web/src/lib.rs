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

mod answer;
mod by_hand;
mod deliver;
mod engine;
mod facts;
mod heartbeat;
mod kit;
mod message;
mod platform;
mod screen;
mod settings;
mod turn;

pub use by_hand::Turn;
pub use kit::{Kit, Options};
#[doc(hidden)]
pub use message::{receive, receive_chunk};
