//! JSON objects one after another: JSON lines, the elements of one streamed array, or a whole
//! document. Each object is an event named `json`. It is emitted at its closing brace, because the
//! comma after it may come much later.

use super::emit::Emit;

#[derive(Default)]
pub(crate) struct JsonObjects {
    object: Vec<u8>,
    depth: u32,
    in_string: bool,
    after_backslash: bool,
    /// How many objects have begun.
    object_count: u32,
    is_in_array: bool,
}

impl JsonObjects {
    pub fn push(&mut self, bytes: &[u8], emit: Emit) {
        for &byte in bytes {
            if self.depth == 0 {
                if byte != b'{' {
                    self.is_in_array |= byte == b'[';
                    continue;
                }
                self.object_count = self.object_count.saturating_add(1);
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
        self.object_count > 1 && !self.is_in_array
    }

    pub fn buffered_bytes(&self) -> usize {
        self.object.len()
    }
}
