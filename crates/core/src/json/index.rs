//! The one pass over an event's bytes.

use super::Document;
use crate::search::find_either;

/// How deeply an event may nest.
const MAX_DEPTH: usize = 128;

/// How many values an event may hold. This bounds the index at 10 MB.
const MAX_VALUES: usize = 500_000;

/// Where one value lies. Values are listed in the order in which they start.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub key_start: u32,
    pub key_end: u32,
    pub start: u32,
    pub end: u32,
    /// The first node after this one and its children. While a container is open: its parent.
    pub next: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    NotJson,
    TooDeep,
    TooLarge,
}

#[derive(Default)]
pub(crate) struct Index {
    nodes: Vec<Node>,
    /// How the last event began, up to its first member that is a list or an object. Most servers
    /// repeat that part, more than half of each event, so its nodes are kept.
    opening: Vec<u8>,
    opening_nodes: usize,
}

const NO_PARENT: u32 = u32::MAX;

impl Index {
    /// Indexes one complete JSON value. After a failure the document is empty.
    ///
    /// Brackets and strings are checked, which tells a whole event from a cut one. Commas and the
    /// spelling of numbers are not: nothing here depends on them.
    pub fn scan(&mut self, bytes: &[u8]) -> Result<(), Problem> {
        let is_repeated = self.opening_nodes > 0 && begins_with(bytes, &self.opening);
        if !is_repeated {
            self.opening_nodes = 0;
        }
        self.nodes.truncate(self.opening_nodes);
        let result = self.fill(bytes);
        if result.is_err() {
            self.nodes.clear();
            self.opening_nodes = 0;
        } else if !is_repeated {
            self.keep_opening(bytes);
        }
        result
    }

    fn keep_opening(&mut self, bytes: &[u8]) {
        let starts_with = |node: &Node, byte| bytes.get(node.start as usize) == Some(&byte);
        let first_nested = self
            .nodes
            .iter()
            .skip(1)
            .position(|node| starts_with(node, b'{') || starts_with(node, b'['));
        let Some(members) = first_nested.filter(|_| bytes.first() == Some(&b'{')) else {
            return;
        };
        // Up to the quote of that member's key, so that a number before it cannot go on.
        let length = self
            .nodes
            .get(members + 1)
            .map_or(0, |node| node.key_start.saturating_sub(1));
        if let Some(opening @ [_, ..]) = bytes.get(..length as usize) {
            self.opening.clear();
            self.opening.extend_from_slice(opening);
            self.opening_nodes = members + 1;
        }
    }

    /// The bytes that were last scanned, with their index.
    pub fn document<'a>(&'a self, bytes: &'a [u8]) -> Document<'a> {
        Document {
            bytes,
            nodes: &self.nodes,
        }
    }

    fn fill(&mut self, bytes: &[u8]) -> Result<(), Problem> {
        let nodes = &mut self.nodes;
        let (mut at, mut depth, mut open) = (0, 0, NO_PARENT);
        let (mut key_start, mut key_end) = (0, 0);
        let mut in_object = false;
        if let Some(root) = nodes.first_mut() {
            (at, depth, open, in_object, root.next) = (self.opening.len(), 1, 0, true, NO_PARENT);
        }
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            let mut next = nodes.len() as u32 + 1;
            match byte {
                b'"' => {
                    at = string_end(bytes, at).ok_or(Problem::NotJson)?;
                    if in_object && key_end == 0 {
                        (key_start, key_end) = (start as u32 + 1, at as u32 - 1);
                        at += usize::from(bytes.get(at) == Some(&b':'));
                        continue;
                    }
                }
                b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => continue,
                b'{' | b'[' => {
                    depth += 1;
                    if depth > MAX_DEPTH {
                        return Err(Problem::TooDeep);
                    }
                    in_object = byte == b'{';
                    (next, open) = (open, next - 1);
                }
                b'}' | b']' => {
                    let node = nodes
                        .get_mut(open as usize)
                        .filter(|_| in_object == (byte == b'}') && key_end == 0);
                    let node = node.ok_or(Problem::NotJson)?;
                    (open, node.next, node.end) = (node.next, next - 1, at as u32);
                    depth -= 1;
                    let parent = nodes.get(open as usize);
                    in_object = parent
                        .is_some_and(|parent| bytes.get(parent.start as usize) == Some(&b'{'));
                    continue;
                }
                // Python writes NaN and Infinity into JSON, such as in log-probabilities.
                b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'N' | b'I' => {
                    while bytes
                        .get(at)
                        .is_some_and(|&byte| byte > b' ' && !matches!(byte, b',' | b'}' | b']'))
                    {
                        at += 1;
                    }
                }
                _ => return Err(Problem::NotJson),
            }
            if nodes.len() >= MAX_VALUES {
                return Err(Problem::TooLarge);
            }
            nodes.push(Node {
                key_start,
                key_end,
                start: start as u32,
                end: at as u32,
                next,
            });
            (key_start, key_end) = (0, 0);
            at += usize::from(bytes.get(at) == Some(&b','));
        }
        let is_one_value = depth == 0
            && nodes
                .first()
                .is_some_and(|root| root.next as usize == nodes.len());
        if is_one_value {
            Ok(())
        } else {
            Err(Problem::NotJson)
        }
    }
}

/// Eight bytes at a time: in wasm, `starts_with` compares them one by one.
fn begins_with(bytes: &[u8], opening: &[u8]) -> bool {
    let Some(start) = bytes.get(..opening.len()) else {
        return false;
    };
    let ((words, rest), (expected, expected_rest)) = (start.as_chunks(), opening.as_chunks());
    words
        .iter()
        .zip(expected)
        .all(|(a, b)| u64::from_ne_bytes(*a) == u64::from_ne_bytes(*b))
        && rest == expected_rest
}

/// The index after the closing quote of a string whose text starts at `from`.
#[inline(always)]
fn string_end(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = find_either(bytes, from, b'"', b'\\')?;
        if bytes.get(at) == Some(&b'"') {
            return Some(at + 1);
        }
        from = at + 2;
    }
}
