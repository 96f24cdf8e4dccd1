//! One entry in the index of a JSON document.

/// Where one value lies, as byte offsets. An index lists its nodes in the order in which their
/// values start, so a container is followed by its children.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The key's range leaves out the quotes. Both ends are 0 for a value that has no key.
    pub key_start: u32,
    pub key_end: u32,
    pub start: u32,
    pub end: u32,
    /// The position of the first node after this one and its children. While the scanner is still
    /// inside a container, this holds the position of the container's parent instead.
    pub next: u32,
}
