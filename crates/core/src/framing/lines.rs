//! Lines that end in LF, CR LF or CR, wherever the reads are cut.

use crate::search::find_either;

#[derive(Default)]
pub(crate) struct Lines {
    /// The start of a line whose end has not come.
    partial: Vec<u8>,
    /// The last line ended in CR, so an LF that follows belongs to it.
    after_cr: bool,
}

impl Lines {
    pub fn push(&mut self, bytes: &[u8], on_line: &mut dyn FnMut(&[u8])) {
        let mut start = 0;
        while let Some(end) = find_either(bytes, start, b'\n', b'\r') {
            let text = bytes.get(start..end).unwrap_or_default();
            let is_cr = bytes.get(end) == Some(&b'\r');
            let is_lf_of_crlf = !is_cr && self.after_cr && text.is_empty();
            if !self.partial.is_empty() {
                self.partial.extend_from_slice(text);
                on_line(&self.partial);
                self.partial.clear();
            } else if !is_lf_of_crlf {
                on_line(text);
            }
            self.after_cr = is_cr;
            start = end + 1;
        }
        if let Some(rest @ [_, ..]) = bytes.get(start..) {
            self.partial.extend_from_slice(rest);
        }
    }

    pub fn buffered_bytes(&self) -> usize {
        self.partial.len()
    }
}
