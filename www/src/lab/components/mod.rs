//! One component in each file.

mod announcer;
mod export_dialog;
mod inspector;
mod look_tab;
mod notice;
mod page;
mod pane_card;
mod pane_figures;
mod pane_letters;
mod pane_marks;
mod pane_settings;
mod real_timings;
mod source_picker;
mod stage;
mod strategy_styles;
mod stream_tab;
mod text_tab;
mod timeline;
mod transport;

pub use announcer::Announcer;
pub use notice::Notice;
pub use page::LabPage;
pub use stage::Stage;
pub use strategy_styles::StrategyStyles;
