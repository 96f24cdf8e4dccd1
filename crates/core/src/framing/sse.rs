//! Server-sent events, line by line.

use super::Emit;

#[derive(Default)]
pub(crate) struct Sse {
    name: Vec<u8>,
    data: Vec<u8>,
    has_data: bool,
}

impl Sse {
    pub fn line(&mut self, line: &[u8], emit: Emit) {
        match line {
            [] => {
                if self.has_data {
                    emit(&self.name, &self.data);
                }
                self.name.clear();
                self.data.clear();
                self.has_data = false;
            }
            [b'd', b'a', b't', b'a', b':', b' ', value @ ..]
            | [b'd', b'a', b't', b'a', b':', value @ ..] => {
                if self.has_data {
                    self.data.push(b'\n');
                }
                self.data.extend_from_slice(value);
                self.has_data = true;
            }
            [b'e', b'v', b'e', b'n', b't', b':', value @ ..] => {
                self.name.clear();
                self.name.extend_from_slice(value.trim_ascii());
            }
            // Comments, `id` and `retry` carry no output.
            _ => {}
        }
    }

    pub fn gathered(&self) -> usize {
        self.data.len()
    }
}
