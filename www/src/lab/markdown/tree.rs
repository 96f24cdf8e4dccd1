//! Markdown as a tree of elements and text.

use pulldown_cmark::{Alignment, Event, Options, Parser, Tag};

/// Deeper nesting is flattened, because the tree is walked by recursion.
const MAX_DEPTH: usize = 24;

/// What an element is, apart from its children.
#[derive(Clone, Debug, PartialEq)]
pub struct ElementKind {
    pub tag: &'static str,
    pub attribute: Option<(&'static str, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Text(String),
    Element(ElementKind, Vec<Node>),
}

impl Node {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Element(kind, children) => {
                let separator = match kind.tag {
                    "ul" | "ol" | "table" | "tr" | "blockquote" => " ",
                    _ => "",
                };
                let texts: Vec<_> = children.iter().map(Self::text).collect();
                texts.join(separator)
            }
        }
    }
}

/// The blocks of a text, each with the position of its first line.
pub fn parse(text: &str) -> Vec<(usize, Node)> {
    let mut tree = TreeBuilder::default();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        if tree.open.is_empty() {
            tree.block_start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
        }
        match event {
            Event::Start(_) if tree.open.len() >= MAX_DEPTH => tree.too_deep += 1,
            Event::End(_) if tree.too_deep > 0 => tree.too_deep -= 1,
            Event::Start(tag) => tree.start(tag),
            Event::End(_) => tree.end(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => tree.add_text(&text),
            Event::SoftBreak => tree.add_text("\n"),
            Event::Code(code) => tree.add(Node::Element(
                plain("code"),
                vec![Node::Text(code.into_string())],
            )),
            Event::HardBreak => tree.add(Node::Element(plain("br"), Vec::new())),
            Event::Rule => tree.add(Node::Element(plain("hr"), Vec::new())),
            _ => {}
        }
    }
    tree.blocks
}

fn plain(tag: &'static str) -> ElementKind {
    ElementKind {
        tag,
        attribute: None,
    }
}

fn with_attribute(tag: &'static str, name: &'static str, value: String) -> ElementKind {
    ElementKind {
        tag,
        attribute: Some((name, value)),
    }
}

fn is_web_link(url: &str) -> bool {
    ["https://", "http://", "mailto:"]
        .iter()
        .any(|scheme| url.starts_with(scheme))
}

#[derive(Default)]
struct TreeBuilder {
    blocks: Vec<(usize, Node)>,
    block_start: usize,
    /// The elements that have started and not ended, from the outermost inwards.
    open: Vec<(ElementKind, Vec<Node>)>,
    /// How many open elements were left out for lying deeper than [`MAX_DEPTH`].
    too_deep: usize,
    alignments: Vec<Alignment>,
    is_in_head: bool,
}

impl TreeBuilder {
    fn start(&mut self, tag: Tag) {
        let kind = match tag {
            Tag::Paragraph | Tag::HtmlBlock => plain("p"),
            // Every heading ranks below the page's and the pane's own, whatever level the answer gives.
            Tag::Heading { level, .. } => {
                with_attribute("h3", "data-level", (level as u8).to_string())
            }
            Tag::BlockQuote(_) => plain("blockquote"),
            Tag::CodeBlock(_) => plain("pre"),
            Tag::List(Some(start)) => with_attribute("ol", "start", start.to_string()),
            Tag::List(None) => plain("ul"),
            Tag::Item => plain("li"),
            Tag::Table(alignments) => {
                self.alignments = alignments;
                plain("table")
            }
            Tag::TableHead | Tag::TableRow => {
                self.is_in_head = tag == Tag::TableHead;
                plain("tr")
            }
            Tag::TableCell => self.next_cell(),
            Tag::Emphasis => plain("em"),
            Tag::Strong => plain("strong"),
            Tag::Strikethrough => plain("del"),
            Tag::Link { dest_url, .. } if is_web_link(&dest_url) => {
                with_attribute("a", "href", dest_url.into_string())
            }
            // An image would be fetched from wherever a link's author likes, so only its words show.
            _ => plain("span"),
        };
        self.open.push((kind, Vec::new()));
    }

    fn next_cell(&self) -> ElementKind {
        let column = self.open.last().map_or(0, |(_, cells)| cells.len());
        let side = match self.alignments.get(column) {
            Some(Alignment::Center) => "center",
            Some(Alignment::Right) => "end",
            _ => "start",
        };
        let tag = if self.is_in_head { "th" } else { "td" };
        with_attribute(tag, "data-align", side.into())
    }

    fn end(&mut self) {
        if let Some((kind, children)) = self.open.pop() {
            self.add(Node::Element(kind, children));
        }
    }

    fn add(&mut self, node: Node) {
        match self.open.last_mut() {
            Some((_, children)) => children.push(node),
            None => self.blocks.push((self.block_start, node)),
        }
    }

    fn add_text(&mut self, more: &str) {
        if let Some((_, children)) = self.open.last_mut()
            && let Some(Node::Text(text)) = children.last_mut()
        {
            text.push_str(more);
        } else {
            self.add(Node::Text(more.into()));
        }
    }
}

#[cfg(test)]
pub fn outline(text: &str) -> String {
    fn write(node: &Node) -> String {
        match node {
            Node::Text(text) => text.trim_end_matches('\n').into(),
            Node::Element(kind, children) => {
                format!(
                    "{}({})",
                    kind.tag,
                    children.iter().map(write).collect::<String>()
                )
            }
        }
    }
    parse(text).iter().map(|(_, node)| write(node)).collect()
}

#[cfg(test)]
mod tests {
    use super::outline;

    #[test]
    fn html_scripted_links_and_images_are_text() {
        assert_eq!(
            outline("<script>x</script>\n\na <b>b</b>"),
            "p(<script>x</script>)p(a <b>b</b>)"
        );
        assert_eq!(
            outline("[a](javascript:x) ![b](https://c/d) [e](https://f)"),
            "p(span(a) span(b) a(e))"
        );
    }

    #[test]
    fn lists_code_and_tables_are_elements() {
        assert_eq!(
            outline("- a\n- `b`\n\n```js\nc\n```\n|d|\n|-|\n|e|"),
            "ul(li(a)li(code(b)))pre(c)table(tr(th(d))tr(td(e)))"
        );
    }

    #[test]
    fn endless_nesting_keeps_its_text() {
        assert_eq!(
            outline(&(">".repeat(10_000) + "a")),
            "blockquote(".repeat(24) + "a" + &")".repeat(24)
        );
    }
}
