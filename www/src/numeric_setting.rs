//! A number that a person can set. One declaration serves both its control and the check of a link.

use std::ops::RangeInclusive;

/// What a control needs to know of a number.
#[derive(Clone)]
pub struct NumberSpec {
    pub name: &'static str,
    pub label: &'static str,
    pub unit: &'static str,
    pub range: RangeInclusive<u32>,
    /// Where the slider ends. A larger number within `range` can still be typed.
    pub slider_max: u32,
    pub step: u32,
}

/// A numeric field of `T`, with its label and its limits.
pub struct NumericSetting<T> {
    pub spec: NumberSpec,
    pub field: fn(&mut T) -> &mut u32,
}

impl<T: Clone> NumericSetting<T> {
    pub fn check(&self, holder: &T) -> Result<(), String> {
        let NumberSpec { name, range, .. } = &self.spec;
        // The accessor needs a mutable holder, so it gets a copy.
        let mut copy = holder.clone();
        let value = *(self.field)(&mut copy);
        if range.contains(&value) {
            return Ok(());
        }
        Err(format!(
            "{name} is {value}; it must be from {} to {}",
            range.start(),
            range.end()
        ))
    }
}

/// Declares a [`NumericSetting`] for a field, which also gives the setting its name.
#[macro_export]
macro_rules! numeric_setting {
    ($field:ident, $label:literal, $unit:literal, $range:expr, slider $slider_max:literal, step $step:literal) => {
        $crate::numeric_setting::NumericSetting {
            spec: $crate::numeric_setting::NumberSpec {
                name: stringify!($field),
                label: $label,
                unit: $unit,
                range: $range,
                slider_max: $slider_max,
                step: $step,
            },
            field: |holder| &mut holder.$field,
        }
    };
}
