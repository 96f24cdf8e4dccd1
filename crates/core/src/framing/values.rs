//! JSON objects one after another: JSON lines, the elements of one streamed array, or a whole
//! document. Each is an event named `json`. An object is complete at its closing brace; the comma may come much later.

use super::Emit;

#[derive(Default)]
pub(crate) struct Values {
    object: Vec<u8>,
    depth: u32,
    in_string: bool,
    after_backslash: bool,
}

impl Values {
    pub fn push(&mut self, bytes: &[u8], emit: Emit) {
        for &byte in bytes {
            if self.depth == 0 && byte != b'{' {
                continue;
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

    pub fn gathered(&self) -> usize {
        self.object.len()
    }
}
