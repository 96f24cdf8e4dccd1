//! A number that can be set. One declaration gives its control and the check of a link.

use std::ops::RangeInclusive;

/// What a control needs to know of a number.
#[derive(Clone)]
pub struct Scale {
    pub name: &'static str,
    pub label: &'static str,
    pub unit: &'static str,
    pub range: RangeInclusive<u32>,
    /// Larger numbers can be typed.
    pub slider_max: u32,
    pub step: u32,
}

pub struct Knob<T> {
    pub scale: Scale,
    pub field: fn(&mut T) -> &mut u32,
}

impl<T: Clone> Knob<T> {
    pub fn check(&self, holder: &T) -> Result<(), String> {
        let (Scale { name, range, .. }, value) = (&self.scale, *(self.field)(&mut holder.clone()));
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

#[macro_export]
macro_rules! knob {
    ($field:ident, $label:literal, $unit:literal, $range:expr, slider $slider_max:literal, step $step:literal) => {
        $crate::knob::Knob {
            scale: $crate::knob::Scale {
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
