//! The firstink kit: measures streamed answers where a person waits for them.
//!
//! JavaScript apps get it as a wasm module behind a small loader. A Rust front end uses [`Kit`]:
//!
//! ```no_run
//! use firstink_core::Field;
//! use firstink_web::{Kit, Options};
//!
//! let options = Options::default()
//!     .endpoint("http://127.0.0.1:4747")
//!     .label("surface", "chat");
//! let mut kit = Kit::install(options);
//! kit.on_record(|record| println!("waited {:?} ms", record.number(Field::WaitMs)));
//! ```
//!
//! Until it is dropped, the kit measures the answers that come by `fetch`, XMLHttpRequest, EventSource
//! or WebSocket. [`Options`] has its settings, and a [`Turn`] reports an answer that comes another way.

// To read the code, start at `message`, where everything from JavaScript comes in, and go on to
// `engine`, which holds the state. `screen` looks at the page. The decisions are in `turn`, `search`,
// `text` and `heartbeat`, which take times and strings and are tested without a browser.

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
mod interest;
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
#[doc(hidden)]
pub use interest::Interest;
pub use kit::{Kit, Options};
#[doc(hidden)]
pub use message::{receive, receive_chunk};
