//! Plays a stream into the panes, and has the kit measure them.

mod clock;
mod live;
mod meter;
mod player;
mod reveal;
mod stage;
mod take;
mod turn_view;

pub use player::{Phase, Player, TRANSPORT_FORM};
