//! ClickHouse's RowBinary format. Text needs no escapes in it, and numbers stay exact, which they would
//! not if ClickHouse parsed them.

use crate::error::ErrorKind;

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    /// Writes a number of fixed width, in little-endian order.
    pub fn put<const N: usize>(&mut self, bytes: [u8; N]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    pub fn text(&mut self, text: &str) {
        self.length(text.len());
        self.0.extend(text.as_bytes());
    }

    pub fn texts(&mut self, texts: &[impl AsRef<str>]) {
        self.length(texts.len());
        for text in texts {
            self.text(text.as_ref());
        }
    }

    pub fn nullable_text(&mut self, text: Option<&str>) {
        self.put([text.is_none().into()]);
        if let Some(text) = text {
            self.text(text);
        }
    }

    pub fn nullable_f64(&mut self, number: Option<f64>) {
        self.put([number.is_none().into()]);
        if let Some(number) = number {
            self.put(number.to_le_bytes());
        }
    }

    /// Writes the length of a text or an array, seven bits at a time.
    pub fn length(&mut self, mut length: usize) {
        while length > 0x7f {
            self.0.push(length as u8 | 0x80);
            length >>= 7;
        }
        self.0.push(length as u8);
    }
}

pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], ErrorKind> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(ErrorKind::InvalidReply)?;
        self.0 = rest;
        Ok(*bytes)
    }

    pub fn u8(&mut self) -> Result<u8, ErrorKind> {
        self.take().map(u8::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, ErrorKind> {
        self.take().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, ErrorKind> {
        self.take().map(u64::from_le_bytes)
    }

    pub fn f64(&mut self) -> Result<f64, ErrorKind> {
        self.take().map(f64::from_le_bytes)
    }

    pub fn text(&mut self) -> Result<String, ErrorKind> {
        let length = self.length()?;
        let (bytes, rest) = self
            .0
            .split_at_checked(length)
            .ok_or(ErrorKind::InvalidReply)?;
        self.0 = rest;
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }

    pub fn nullable<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, ErrorKind>,
    ) -> Result<Option<T>, ErrorKind> {
        let is_null = self.u8()? != 0;
        if is_null {
            return Ok(None);
        }
        read(self).map(Some)
    }

    pub fn array<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<T, ErrorKind>,
    ) -> Result<Vec<T>, ErrorKind> {
        (0..self.length()?).map(|_| read(self)).collect()
    }

    fn length(&mut self) -> Result<usize, ErrorKind> {
        let mut length = 0;
        for shift in (0..usize::BITS).step_by(7) {
            let byte = self.u8()?;
            length |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(length);
            }
        }
        Err(ErrorKind::InvalidReply)
    }
}
