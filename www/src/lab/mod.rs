//! The lab: waiting strategies side by side on one stream.

mod components;
mod figures;
mod markdown;
mod play;
mod plot;
mod setup;
mod snippet;
mod strategies;
mod stream;
mod use_linked_setup;
mod vote;
mod what_if;

pub use components::LabPage;
pub use use_linked_setup::use_linked_setup;
pub use vote::VotePage;
pub use what_if::WhatIfPage;
