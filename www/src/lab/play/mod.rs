//! Plays a stream into the panes, and has the kit measure them.

mod autoplay;
mod clock;
mod live;
mod meter;
mod playback;
mod player;
mod reveal;
mod stage_view;
mod transport_form;
mod turn_view;

pub use autoplay::use_autoplay;
pub use meter::Measurement;
pub use player::{Phase, Player};
pub use transport_form::TRANSPORT_FORM;
