//! JSON objects one after another: JSON lines, the elements of one streamed array, or a whole
//! document. Each is an event named `json`. An object is complete at its closing brace; the comma may come much later.

use super::Emit;

#[derive(Default)]
pub(crate) struct Values {
    object: Vec<u8>,
    depth: u32,
    in_string: bool,
    after_backslash: bool,
    /// How many objects have begun.
    begun: u32,
    is_in_array: bool,
}

impl Values {
    pub fn push(&mut self, bytes: &[u8], emit: Emit) {
        for &byte in bytes {
            if self.depth == 0 {
                if byte != b'{' {
                    self.is_in_array |= byte == b'[';
                    continue;
                }
                self.begun = self.begun.saturating_add(1);
            }
            self.object.push(byte);
            match byte {
                // No string spans lines, so this line was broken off. The next one starts afresh.
                b'\n' if self.in_string => *self = Self::default(),
                _ if self.after_backslash => self.after_backslash = false,
                b'\\' => self.after_backslash = self.in_string,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b'{' => self.depth += 1,
                b'}' => {
                    self.depth -= 1;
                    if self.depth == 0 {
                        emit(b"json", &self.object);
                        self.object.clear();
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether the stream is a sequence of objects, and so cannot be one JSON document.
    pub fn is_sequence(&self) -> bool {
        self.begun > 1 && !self.is_in_array
    }

    pub fn gathered(&self) -> usize {
        self.object.len()
    }
}
