//! The lab: waiting strategies side by side on one stream.

mod components;
mod figures;
mod handover;
mod link;
mod markdown;
mod play;
mod plot;
mod setup;
mod strategies;
mod stream;
mod timings;
mod use_linked_setup;
mod validation;
mod vote;
mod what_if;

pub use components::LabPage;
pub use markdown::direction;
pub use use_linked_setup::use_linked_setup;
pub use vote::{VotePage, use_audience};
pub use what_if::WhatIfPage;
