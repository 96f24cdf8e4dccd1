//! Keeps an element in step with a growing text. Only the last blocks are parsed again, and only
//! what differs is touched, so the cost of a chunk does not grow with the answer.

use leptos::prelude::document;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;

use super::direction;
use super::heal::heal;
use super::tree::{Kind, Node, parse};

/// More text can change the last block, and can join it to the one before, as a list's next item does.
const OPEN_BLOCKS: usize = 2;

/// A node that is on the page.
enum Mounted {
    Text(String, web_sys::Text),
    Element(Kind, Element, Vec<Mounted>),
}

pub struct MarkdownView {
    root: Element,
    blocks: Vec<Mounted>,
    /// Where in the text each block starts.
    starts: Vec<usize>,
    /// The length of the text that is shown, and whether that was all of it.
    shown: (usize, bool),
}

impl MarkdownView {
    pub fn new(root: Element) -> Self {
        Self {
            root,
            blocks: Vec::new(),
            starts: Vec::new(),
            shown: (0, false),
        }
    }

    /// `text` must be a beginning of the same text in every call. Unless it `is_whole`, its open marks are closed.
    pub fn show(&mut self, text: &str, is_whole: bool) -> Result<(), JsValue> {
        if std::mem::replace(&mut self.shown, (text.len(), is_whole)) == self.shown {
            return Ok(());
        }
        // A link may be defined long after it is used.
        let is_stale = is_whole && text.contains("]:");
        let begun = if is_stale {
            0
        } else {
            self.starts.partition_point(|&start| start < text.len())
        };
        let kept = begun.saturating_sub(OPEN_BLOCKS);
        let from = if kept == 0 { 0 } else { self.starts[kept] };
        let blocks = if is_whole {
            parse(&text[from..])
        } else {
            parse(&heal(&text[from..]))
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

    pub fn length(&self) -> usize {
        self.shown.0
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
    for gone in mounted.drain((from + nodes.len()).min(mounted.len())..) {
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
            let (element, mut children) = (document().create_element(kind.tag)?, Vec::new());
            if let Some((name, value)) = &kind.attribute {
                element.set_attribute(name, value)?;
            }
            if kind.tag == "a" {
                element
                    .set_attribute("target", "_blank")
                    .and(element.set_attribute("rel", "noreferrer"))?;
            }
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
        match direction {
            _ if element.get_attribute("dir").as_deref() == direction => Ok(()),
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
