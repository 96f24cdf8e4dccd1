//! Controls that any page can use, one in each file.

mod binding;
mod checkbox;
mod choice;
mod copy_button;
mod file_drop;
mod select;
mod slider;
mod text_field;

pub use binding::Binding;
pub use checkbox::Checkbox;
pub use choice::Choice;
pub use copy_button::CopyButton;
pub use file_drop::{DroppedFile, FileDrop, FileTask, at_once};
pub use select::Select;
pub use slider::{Slider, sliders};
pub use text_field::TextField;
