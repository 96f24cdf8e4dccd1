//! Plays a stream into the panes, and has the kit measure them.

mod autoplay;
mod clock;
mod live;
mod meter;
mod player;
mod reveal;
mod stage;
mod take;
mod turn_view;

pub use autoplay::use_autoplay;
pub use player::{Phase, Player, TRANSPORT_FORM};
