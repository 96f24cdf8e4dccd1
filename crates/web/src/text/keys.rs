//! Rendering changes text: Markdown loses its marks, and white space moves. So the answer and the
//! page are both reduced to *keys*, the characters that survive, and those are compared.

/// A character that rendering keeps, with the number of characters that it stands for: itself and
/// those dropped before it.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub character: char,
    pub weight: u8,
}

/// The count of dropped characters stops just above this, so that a key's weight fits in a byte.
const MAX_DROPPED: u8 = 200;

/// Reduces text to keys, as it comes.
#[derive(Default)]
pub struct Keys {
    pub(super) list: Vec<Key>,
    dropped: u8,
    previous: char,
    backticks: u8,
    /// Nothing is kept until this character or the end of the line.
    skips_until: Option<char>,
    /// How many keys the line has.
    on_line: usize,
    /// True if the line has a key that is not part of a list's numeral.
    is_past_numeral: bool,
}

impl Keys {
    pub fn of(text: &str) -> Self {
        let mut keys = Self::default();
        keys.push(text);
        keys
    }

    pub fn push(&mut self, text: &str) {
        text.chars().for_each(|character| self.push_char(character));
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    fn push_char(&mut self, character: char) {
        let previous = std::mem::replace(&mut self.previous, character);
        self.backticks = match character {
            '`' => self.backticks.saturating_add(1),
            _ => 0,
        };
        match character {
            '\n' => {
                self.skips_until = None;
                self.on_line = 0;
                self.is_past_numeral = false;
            }
            _ if self.skips_until.is_some() => {
                if self.skips_until == Some(character) {
                    self.skips_until = None;
                }
                return;
            }
            // A link's destination, a code block's language and a list's numeral are not text on the page.
            '(' if previous == ']' => self.skips_until = Some(')'),
            '`' if self.backticks == 3 && self.on_line == 0 => self.skips_until = Some('\n'),
            ' ' if previous == '.' && !self.is_past_numeral && (2..5).contains(&self.on_line) => {
                let before_line = self.list.len().saturating_sub(self.on_line);
                self.list.truncate(before_line);
                self.is_past_numeral = true;
            }
            _ if survives_rendering(character) => {
                self.on_line += 1;
                self.is_past_numeral |= !matches!(character, '0'..='9' | '.');
                let weight = std::mem::take(&mut self.dropped) + 1;
                self.list.push(Key { character, weight });
                return;
            }
            _ => {}
        }
        self.dropped = self.dropped.min(MAX_DROPPED) + 1;
    }
}

pub fn survives_rendering(character: char) -> bool {
    !matches!(
        character,
        // White space, and the marks of Markdown and of typography.
        '\0'..=' ' | '"'..='$' | '&'..='+' | '-' | '<'..='>' | '['..='`' | '|' | '~' | '\u{a0}' | '\u{2000}'..='\u{2022}' | '\u{3000}'
        // The pilcrow that links to a heading.
        | '¶'
        // Blocks and discs, which apps use as cursors, and code points that draw no character.
        | '\u{2580}'..='\u{25ff}' | '\u{2b24}' | '\u{fe0f}' | '\u{feff}' | '\u{fffd}'
    )
}
