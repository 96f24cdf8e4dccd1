//! Looks up values in a document that has been indexed.

use super::node::Node;
use super::scalar::{self, parse_number};

/// A value in an indexed document, or the absence of one: a look-up that finds nothing gives a
/// value that is null, so paths need no checks on the way.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a> {
    document: &'a Document<'a>,
    /// The position of the value's node, or `ABSENT`.
    at: u32,
}

/// Some bytes and their index.
pub(crate) struct Document<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) nodes: &'a [Node],
}

const ABSENT: u32 = u32::MAX;

impl<'a> Document<'a> {
    pub fn root(&'a self) -> Json<'a> {
        Json {
            document: self,
            at: 0,
        }
    }
}

impl<'a> Json<'a> {
    #[inline(always)]
    fn node(self) -> Option<&'a Node> {
        self.document.nodes.get(self.at as usize)
    }

    #[inline(always)]
    fn slice(self, start: u32, end: u32) -> &'a [u8] {
        self.document
            .bytes
            .get(start as usize..end as usize)
            .unwrap_or_default()
    }

    /// The value as it was written.
    pub(super) fn source(self) -> &'a [u8] {
        self.node()
            .map_or(&[], |node| self.slice(node.start, node.end))
    }

    /// The name under which the value stands in its object.
    #[inline(always)]
    pub fn key(self) -> &'a [u8] {
        self.node()
            .map_or(&[], |node| self.slice(node.key_start, node.key_end))
    }

    /// The members of an object or the items of an array.
    pub fn children(self) -> Children<'a> {
        Children {
            next: Self {
                at: self.at.wrapping_add(1),
                ..self
            },
            end: self.node().map_or(0, |node| node.next),
        }
    }

    /// A member of an object.
    pub fn get(self, key: &str) -> Self {
        self.children()
            .find(|child| child.key() == key.as_bytes())
            .unwrap_or(Self { at: ABSENT, ..self })
    }

    /// Follows a path such as `usage.details.cached` or `choices.0.text`. Of several paths joined
    /// by `|`, the first that leads to a value counts. `$` is this value; the empty path leads nowhere.
    pub fn at(self, paths: &str) -> Self {
        self.follow(paths.as_bytes())
    }

    /// Does what [`Self::at`] does, for paths that are given as bytes.
    pub fn follow(self, paths: &[u8]) -> Self {
        let absent = Self { at: ABSENT, ..self };
        for path in paths.split(|&byte| byte == b'|') {
            let mut value = self;
            for step in path.split(|&byte| byte == b'.') {
                let mut children = value.children();
                let found = match step {
                    [] => None,
                    b"$" => Some(value),
                    &[digit @ b'0'..=b'9'] if value.is_array() => {
                        children.nth(usize::from(digit - b'0'))
                    }
                    key => children.find(|child| child.key() == key),
                };
                value = found.unwrap_or(absent);
            }
            if !value.is_null() {
                return value;
            }
        }
        absent
    }

    /// Whether any of these paths leads to a value.
    pub fn has(self, paths: &str) -> bool {
        !self.at(paths).is_null()
    }

    pub fn is_null(self) -> bool {
        matches!(self.source(), [] | [b'n', ..])
    }

    pub fn is_array(self) -> bool {
        matches!(self.source(), [b'[', ..])
    }

    pub fn is_container(self) -> bool {
        matches!(self.source(), [b'[' | b'{', ..])
    }

    /// Whether this choice belongs to the first answer. If a request asks for several answers, their
    /// choices interleave, and only the first answer is measured.
    pub fn is_first_choice(self) -> bool {
        matches!(self.get("index").literal(), b"" | b"0")
    }

    /// Whether there is something in the value: not null, false, or an empty string, list or object.
    pub fn is_filled(self) -> bool {
        match self.source() {
            [] | [b'n' | b'f', ..] | b"\"\"" => false,
            [b'[' | b'{', ..] => self.children().next().is_some(),
            _ => true,
        }
    }

    /// The bytes between a string's quotes, with escapes not decoded. They serve for comparing with
    /// plain ASCII, and are empty for any other value.
    pub fn raw_string(self) -> &'a [u8] {
        match self.source() {
            [b'"', inner @ .., b'"'] => inner,
            _ => &[],
        }
    }

    /// Any value as it was written, a string without its quotes. Empty for null.
    pub fn literal(self) -> &'a [u8] {
        match self.source() {
            [b'n', ..] => &[],
            [b'"', inner @ .., b'"'] | inner => inner,
        }
    }

    /// Appends a string, decoded. Any other value appends nothing.
    pub fn append_to(self, text: &mut String) {
        scalar::unescape(self.raw_string(), text);
    }

    pub fn number(self) -> Option<f64> {
        parse_number(self.source())
    }
}

pub(crate) struct Children<'a> {
    next: Json<'a>,
    end: u32,
}

impl<'a> Iterator for Children<'a> {
    type Item = Json<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Json<'a>> {
        let child = self.next;
        if child.at >= self.end {
            return None;
        }
        self.next.at = child.node()?.next;
        Some(child)
    }
}
