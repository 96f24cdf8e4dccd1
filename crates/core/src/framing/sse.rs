//! Server-sent events, line by line.

use super::emit::Emit;

#[derive(Default)]
pub(crate) struct Sse {
    name: Vec<u8>,
    data: Vec<u8>,
    has_data: bool,
}

impl Sse {
    pub fn read_line(&mut self, line: &[u8], emit: Emit) {
        match line {
            // An empty line ends the event.
            [] => {
                if self.has_data || self.name == b"error" {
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
            // The standard has no such field, but llama.cpp and some relays report a failure in it.
            [b'e', b'r', b'r', b'o', b'r', b':', value @ ..] => emit(b"error", value.trim_ascii()),
            // A server that fails in mid-stream may write its JSON error as it is, on one line or many.
            [b'{', ..] if line.ends_with(b"}") => emit(b"json", line),
            _ if line.trim_ascii().starts_with(br#""error": {"#) => emit(b"error", b""),
            // Comments, `id` and `retry` carry no output.
            _ => {}
        }
    }

    pub fn buffered_bytes(&self) -> usize {
        self.data.len()
    }
}
