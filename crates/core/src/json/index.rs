//! Scans an event's bytes once, and notes where each JSON value lies.

use super::node::Node;
use super::value::Document;
use crate::search::find_either;

/// How deeply an event may nest.
const MAX_DEPTH: usize = 128;

/// How many values an event may hold. This bounds the index at 10 MB.
const MAX_VALUES: usize = 500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScanError {
    NotJson,
    TooDeep,
    TooLarge,
}

#[derive(Default)]
pub(crate) struct Index {
    nodes: Vec<Node>,
    /// The start of an earlier event, up to its first member that is a list or an object. Most
    /// servers repeat that part, which is more than half of each event, so it is not scanned again.
    prefix: Vec<u8>,
    /// How many of `nodes` belong to `prefix`. It is 0 if no prefix is cached.
    prefix_nodes: usize,
}

const NO_PARENT: u32 = u32::MAX;

impl Index {
    /// Indexes one complete JSON value. After a failure the document is empty.
    ///
    /// Brackets and strings are checked, which tells a whole event from a cut one. Commas and the
    /// spelling of numbers are not: nothing here depends on them.
    pub fn scan(&mut self, bytes: &[u8]) -> Result<(), ScanError> {
        let is_repeated = self.prefix_nodes > 0 && begins_with(bytes, &self.prefix);
        if !is_repeated {
            self.prefix_nodes = 0;
        }
        self.nodes.truncate(self.prefix_nodes);
        let result = self.add_nodes(bytes);
        if result.is_err() {
            self.nodes.clear();
            self.prefix_nodes = 0;
        } else if !is_repeated {
            self.cache_prefix(bytes);
        }
        result
    }

    fn cache_prefix(&mut self, bytes: &[u8]) {
        if bytes.first() != Some(&b'{') {
            return;
        }
        let is_container =
            |node: &Node| matches!(bytes.get(node.start as usize), Some(b'{' | b'['));
        let Some(scalar_members) = self.nodes.iter().skip(1).position(is_container) else {
            return;
        };
        // The root's node comes before those of its members.
        let prefix_nodes = 1 + scalar_members;
        let Some(first_nested) = self.nodes.get(prefix_nodes) else {
            return;
        };
        // The prefix runs up to the quote of that member's key. If it ended with a number, the
        // next event could match it and still have more digits.
        let length = first_nested.key_start.saturating_sub(1);
        if let Some(prefix) = bytes.get(..length as usize)
            && !prefix.is_empty()
        {
            self.prefix.clear();
            self.prefix.extend_from_slice(prefix);
            self.prefix_nodes = prefix_nodes;
        }
    }

    /// The bytes that were last scanned, with their index.
    pub fn document<'a>(&'a self, bytes: &'a [u8]) -> Document<'a> {
        Document {
            bytes,
            nodes: &self.nodes,
        }
    }

    /// Adds a node for each value in `bytes`. Any nodes that are there already are the prefix's.
    fn add_nodes(&mut self, bytes: &[u8]) -> Result<(), ScanError> {
        let nodes = &mut self.nodes;
        let mut at = 0;
        let mut depth = 0;
        // This is the position of the innermost container that is not closed yet.
        let mut open = NO_PARENT;
        let mut in_object = false;
        // This is the key of the next value. Its end is 0 until the key has been read.
        let mut key_start = 0;
        let mut key_end = 0;
        if let Some(root) = nodes.first_mut() {
            // The scan resumes after the cached prefix, inside the root object.
            at = self.prefix.len();
            depth = 1;
            open = 0;
            in_object = true;
            root.next = NO_PARENT;
        }
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            let node_count = nodes.len() as u32;
            let mut next = node_count + 1;
            match byte {
                b'"' => {
                    at = string_end(bytes, at).ok_or(ScanError::NotJson)?;
                    if in_object && key_end == 0 {
                        key_start = start as u32 + 1;
                        key_end = at as u32 - 1;
                        // Skipping the colon here saves a turn of the loop.
                        at += usize::from(bytes.get(at) == Some(&b':'));
                        continue;
                    }
                }
                b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => continue,
                b'{' | b'[' => {
                    depth += 1;
                    if depth > MAX_DEPTH {
                        return Err(ScanError::TooDeep);
                    }
                    in_object = byte == b'{';
                    next = open;
                    open = node_count;
                }
                b'}' | b']' => {
                    let node = nodes.get_mut(open as usize).ok_or(ScanError::NotJson)?;
                    let is_matching_bracket = in_object == (byte == b'}');
                    let has_key_without_value = key_end != 0;
                    if !is_matching_bracket || has_key_without_value {
                        return Err(ScanError::NotJson);
                    }
                    open = node.next;
                    node.next = node_count;
                    node.end = at as u32;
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
                _ => return Err(ScanError::NotJson),
            }
            if nodes.len() >= MAX_VALUES {
                return Err(ScanError::TooLarge);
            }
            nodes.push(Node {
                key_start,
                key_end,
                start: start as u32,
                end: at as u32,
                next,
            });
            key_start = 0;
            key_end = 0;
            // Skipping the comma here saves a turn of the loop.
            at += usize::from(bytes.get(at) == Some(&b','));
        }
        let is_one_value = depth == 0
            && nodes
                .first()
                .is_some_and(|root| root.next as usize == nodes.len());
        if is_one_value {
            Ok(())
        } else {
            Err(ScanError::NotJson)
        }
    }
}

/// Does what `starts_with` does, but eight bytes at a time. In wasm, `starts_with` compares them one by one.
fn begins_with(bytes: &[u8], prefix: &[u8]) -> bool {
    let Some(start) = bytes.get(..prefix.len()) else {
        return false;
    };
    let (words, rest) = start.as_chunks();
    let (expected, expected_rest) = prefix.as_chunks();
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
