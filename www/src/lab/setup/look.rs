//! The type and the colours of the panes.

use serde::{Deserialize, Serialize};

use crate::knob;
use crate::knob::Knob;

/// Each as `#rrggbb`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Colours {
    pub page: String,
    pub text: String,
    pub accent: String,
    pub placeholder: String,
}

impl Colours {
    const LIGHT: [&str; 4] = ["#fffefb", "#1e2430", "#0f766e", "#e7e3d9"];
    const DARK: [&str; 4] = ["#1b2029", "#e9eaee", "#4fd1c1", "#303847"];

    fn list(&self) -> [&str; 4] {
        [&self.page, &self.text, &self.accent, &self.placeholder]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// Names of font families, with commas between them.
    pub font: String,
    pub size_px: u32,
    /// With 0 the panes share the room that there is.
    pub width_px: u32,
    /// Otherwise the colours follow the page's theme.
    pub has_own_colours: bool,
    pub colours: Colours,
}

impl Default for Look {
    fn default() -> Self {
        let [page, text, accent, placeholder] = Colours::LIGHT.map(String::from);
        let colours = Colours {
            page,
            text,
            accent,
            placeholder,
        };
        Self {
            font: "Inter, system-ui".into(),
            size_px: 15,
            width_px: 0,
            has_own_colours: false,
            colours,
        }
    }
}

impl Look {
    pub const KNOBS: &[Knob<Self>] = &[
        knob!(size_px, "Size", "px", 10..=40, slider 24, step 1),
        knob!(width_px, "Width (0: fit)", "px", 0..=2000, slider 900, step 10),
    ];

    pub const MAX_FONT_CHARS: usize = 200;

    /// A narrower pane could not hold its own controls.
    const MIN_WIDTH_PX: u32 = 240;

    /// The custom properties that the strategies' styles read, one declaration in each item.
    pub fn declarations(&self) -> Vec<String> {
        let colours = ["page", "text", "accent", "placeholder"]
            .iter()
            .enumerate()
            .map(|(index, name)| {
                if self.has_own_colours {
                    format!("--ink-{name}: {};", self.colours.list()[index])
                } else {
                    format!(
                        "--ink-{name}: light-dark({}, {});",
                        Colours::LIGHT[index],
                        Colours::DARK[index]
                    )
                }
            });
        let sizes = [
            format!("--ink-font: {};", self.families()),
            format!("--ink-size: {}px;", self.size_px),
            // Whole pixels, so that a skeleton's bars stay on the lines of the text.
            format!("--ink-line: {}px;", self.size_px * 8 / 5),
        ];
        let width = (self.width_px > 0)
            .then(|| format!("--ink-width: {}px;", self.width_px.max(Self::MIN_WIDTH_PX)));
        sizes.into_iter().chain(width).chain(colours).collect()
    }

    /// Only what a name can hold gets through, so that no font ends the declaration or its style sheet.
    fn families(&self) -> String {
        let names = self
            .font
            .split(',')
            .map(|name| name.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), ""));
        let quoted = names
            .filter(|name| !name.trim().is_empty())
            .map(|name| match name.trim() {
                generic @ ("serif" | "sans-serif" | "monospace" | "cursive" | "system-ui") => {
                    generic.into()
                }
                generic if generic.starts_with("ui-") && !generic.contains(' ') => generic.into(),
                name => format!("\"{name}\""),
            });
        quoted
            .chain(["sans-serif".into()])
            .collect::<Vec<String>>()
            .join(", ")
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let is_colour = |text: &&str| {
            text.strip_prefix('#').is_some_and(|hex| {
                hex.len() == 6 && hex.bytes().all(|digit| digit.is_ascii_hexdigit())
            })
        };
        if !self.colours.list().iter().all(is_colour) {
            return Err("a colour is not written as #rrggbb".into());
        }
        if self.font.chars().count() > Self::MAX_FONT_CHARS {
            return Err(format!(
                "the font's name is longer than {} characters",
                Self::MAX_FONT_CHARS
            ));
        }
        Self::KNOBS.iter().try_for_each(|knob| knob.check(self))
    }
}

#[cfg(test)]
mod tests {
    use super::Look;

    #[test]
    fn a_font_name_stays_a_font_name() {
        let look = Look {
            font: "'Noto Sans 日本', serif, x\";}</style>".into(),
            ..Look::default()
        };
        assert_eq!(
            look.declarations()[0],
            "--ink-font: \"Noto Sans 日本\", serif, \"xstyle\", sans-serif;"
        );
    }
}
