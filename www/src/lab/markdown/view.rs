//! Keeps an element in step with a growing text. Only the last blocks are parsed again, and only
//! what differs is touched, so the cost of a chunk does not grow with the answer.

use leptos::prelude::document;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;

use super::direction::direction;
use super::heal::heal;
use super::tree::{ElementKind, Node, parse};

/// More text can change the last block, and can join it to the one before, as a list's next item does.
const OPEN_BLOCKS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Completeness {
    Whole,
    /// The text may stop inside Markdown syntax, which is then closed.
    Partial,
}

/// A node that is on the page.
enum Mounted {
    Text(String, web_sys::Text),
    Element(ElementKind, Element, Vec<Mounted>),
}

pub struct MarkdownView {
    root: Element,
    blocks: Vec<Mounted>,
    /// Where in the text each block starts.
    starts: Vec<usize>,
    shown_length: usize,
    shown_completeness: Completeness,
}

impl MarkdownView {
    pub fn new(root: Element) -> Self {
        Self {
            root,
            blocks: Vec::new(),
            starts: Vec::new(),
            shown_length: 0,
            shown_completeness: Completeness::Partial,
        }
    }

    /// `text` must be a beginning of the same text in every call.
    pub fn show(&mut self, text: &str, completeness: Completeness) -> Result<(), JsValue> {
        if text.len() == self.shown_length && completeness == self.shown_completeness {
            return Ok(());
        }
        self.shown_length = text.len();
        self.shown_completeness = completeness;
        let kept = self.settled_blocks(text, completeness);
        let from = if kept == 0 { 0 } else { self.starts[kept] };
        let blocks = match completeness {
            Completeness::Whole => parse(&text[from..]),
            Completeness::Partial => parse(&heal(&text[from..])),
        };
        self.starts.truncate(kept);
        self.starts
            .extend(blocks.iter().map(|(start, _)| from + start));
        let blocks: Vec<_> = blocks.into_iter().map(|(_, block)| block).collect();
        let directions: Vec<_> = blocks.iter().map(|it| direction(&it.text())).collect();
        patch(&self.root, &mut self.blocks, kept, blocks)?;
        for (block, direction) in self.blocks[kept..].iter().zip(directions) {
            block.set_direction(direction)?;
        }
        Ok(())
    }

    /// How many blocks at the start can stay as they are.
    fn settled_blocks(&self, text: &str, completeness: Completeness) -> usize {
        // A link may be defined long after it is used, so a whole text with a definition is parsed anew.
        if completeness == Completeness::Whole && text.contains("]:") {
            return 0;
        }
        let begun = self.starts.partition_point(|&start| start < text.len());
        begun.saturating_sub(OPEN_BLOCKS)
    }

    /// The length of the text that is shown.
    pub fn length(&self) -> usize {
        self.shown_length
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn has_text(&self) -> bool {
        self.blocks.iter().any(Mounted::has_text)
    }
}

/// Makes the children of `parent`, from the one at `from` on, show `nodes`.
fn patch(
    parent: &Element,
    mounted: &mut Vec<Mounted>,
    from: usize,
    nodes: Vec<Node>,
) -> Result<(), JsValue> {
    let count = mounted.len().min(from + nodes.len());
    for gone in mounted.drain(count..) {
        parent.remove_child(gone.node())?;
    }
    for (index, node) in (from..).zip(nodes) {
        match (mounted.get_mut(index), node) {
            (Some(Mounted::Text(old, node)), Node::Text(new)) => {
                match new.strip_prefix(old.as_str()) {
                    Some("") => {}
                    // Appending keeps a reader's selection.
                    Some(more) => node.append_data(more)?,
                    None => node.set_data(&new),
                }
                *old = new;
            }
            (Some(Mounted::Element(old, element, children)), Node::Element(new, nodes))
                if *old == new =>
            {
                patch(element, children, 0, nodes)?;
            }
            (Some(old), node) => {
                let new = mount(node)?;
                parent.replace_child(new.node(), old.node())?;
                *old = new;
            }
            (None, node) => {
                let new = mount(node)?;
                parent.append_child(new.node())?;
                mounted.push(new);
            }
        }
    }
    Ok(())
}

fn mount(node: Node) -> Result<Mounted, JsValue> {
    match node {
        Node::Text(text) => {
            let node = document().create_text_node(&text);
            Ok(Mounted::Text(text, node))
        }
        Node::Element(kind, nodes) => {
            let element = document().create_element(kind.tag)?;
            if let Some((name, value)) = &kind.attribute {
                element.set_attribute(name, value)?;
            }
            if kind.tag == "a" {
                element.set_attribute("target", "_blank")?;
                element.set_attribute("rel", "noreferrer")?;
            }
            let mut children = Vec::new();
            patch(&element, &mut children, 0, nodes)?;
            Ok(Mounted::Element(kind, element, children))
        }
    }
}

impl Mounted {
    fn node(&self) -> &web_sys::Node {
        match self {
            Self::Text(_, node) => node.unchecked_ref(),
            Self::Element(_, element, _) => element,
        }
    }

    fn set_direction(&self, direction: Option<&str>) -> Result<(), JsValue> {
        let Self::Element(_, element, _) = self else {
            return Ok(());
        };
        if element.get_attribute("dir").as_deref() == direction {
            return Ok(());
        }
        match direction {
            Some(direction) => element.set_attribute("dir", direction),
            None => element.remove_attribute("dir"),
        }
    }

    fn has_text(&self) -> bool {
        match self {
            Self::Text(text, _) => !text.trim().is_empty(),
            Self::Element(.., children) => children.iter().any(Self::has_text),
        }
    }
}
