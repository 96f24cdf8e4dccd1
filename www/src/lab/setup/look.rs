//! The type and the colours of the panes.

use serde::{Deserialize, Serialize};

use crate::numeric_setting;
use crate::numeric_setting::NumericSetting;

/// Each colour is written as `#rrggbb`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Colours {
    pub page: String,
    pub text: String,
    pub accent: String,
    pub placeholder: String,
}

impl Colours {
    /// These three lists have the order of [`Self::list`].
    const NAMES: [&str; 4] = ["page", "text", "accent", "placeholder"];
    const LIGHT: [&str; 4] = ["#fffefb", "#1e2430", "#0f766e", "#e7e3d9"];
    const DARK: [&str; 4] = ["#1b2029", "#e9eaee", "#4fd1c1", "#303847"];

    pub fn list(&self) -> [&str; 4] {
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
    /// If this is false, the colours follow the page's theme.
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
    pub const SETTINGS: &[NumericSetting<Self>] = &[
        numeric_setting!(size_px, "Size", "px", 10..=40, slider 24, step 1),
        numeric_setting!(width_px, "Width (0: fit)", "px", 0..=2000, slider 900, step 10),
    ];

    pub const MAX_FONT_CHARS: usize = 200;

    /// A narrower pane could not hold its own controls.
    const MIN_WIDTH_PX: u32 = 240;

    /// The custom properties that the strategies' styles read, one declaration in each item.
    pub fn declarations(&self) -> Vec<String> {
        let mut declarations = vec![
            format!("--ink-font: {};", self.families()),
            format!("--ink-size: {}px;", self.size_px),
            // The line height is in whole pixels, so that a skeleton's bars stay on the lines of the text.
            format!("--ink-line: {}px;", self.size_px * 8 / 5),
        ];
        if self.width_px > 0 {
            let width_px = self.width_px.max(Self::MIN_WIDTH_PX);
            declarations.push(format!("--ink-width: {width_px}px;"));
        }
        for (index, name) in Colours::NAMES.iter().enumerate() {
            let colour = if self.has_own_colours {
                self.colours.list()[index].to_owned()
            } else {
                format!(
                    "light-dark({}, {})",
                    Colours::LIGHT[index],
                    Colours::DARK[index]
                )
            };
            declarations.push(format!("--ink-{name}: {colour};"));
        }
        declarations
    }

    /// The value for `font-family`. Characters that no font's name holds are dropped, so that a name
    /// cannot end the declaration or its style sheet.
    fn families(&self) -> String {
        let mut families = Vec::new();
        for typed in self.font.split(',') {
            let cleaned = typed.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
            let name = cleaned.trim();
            if is_generic_family(name) {
                families.push(name.to_owned());
            } else if !name.is_empty() {
                families.push(format!("\"{name}\""));
            }
        }
        families.push("sans-serif".into());
        families.join(", ")
    }
}

/// A generic family is a CSS keyword, so it must not be quoted.
fn is_generic_family(name: &str) -> bool {
    let is_ui_family = name.starts_with("ui-") && !name.contains(' ');
    is_ui_family
        || matches!(
            name,
            "serif" | "sans-serif" | "monospace" | "cursive" | "system-ui"
        )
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
