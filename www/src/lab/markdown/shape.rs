//! The structure of an answer, and of the outline that promises one.

use super::tree::{Node, parse};

const MAX_ITEMS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Heading,
    Text,
    List(usize),
    Code,
    Table,
}

impl Shape {
    fn of(block: &Node) -> Option<Self> {
        let Node::Element(kind, children) = block else {
            return None;
        };
        match kind.tag {
            "hr" => None,
            "h3" => Some(Self::Heading),
            "ul" | "ol" => Some(Self::List(children.len())),
            "pre" => Some(Self::Code),
            "table" => Some(Self::Table),
            _ => Some(Self::Text),
        }
    }

    /// Reads one part of a promise, such as `list 3`.
    fn parse(part: &str) -> Option<Self> {
        match part.to_ascii_lowercase().as_str() {
            "heading" => Some(Self::Heading),
            "text" => Some(Self::Text),
            "code" => Some(Self::Code),
            "table" => Some(Self::Table),
            other => {
                let items = other.strip_prefix("list")?.trim().parse().ok()?;
                (1..=MAX_ITEMS)
                    .contains(&items)
                    .then_some(Self::List(items))
            }
        }
    }

    fn words(shape: Option<&Self>) -> String {
        match shape {
            Some(Self::List(items)) => format!("a list of {items}"),
            Some(Self::Heading) => "a heading".into(),
            Some(Self::Text) => "text".into(),
            Some(Self::Code) => "code".into(),
            Some(Self::Table) => "a table".into(),
            None => "nothing more".into(),
        }
    }
}

/// Reads a promise such as `heading, text, list 3`.
pub fn parse_promise(promise: &str) -> Result<Vec<Shape>, String> {
    let mut shapes = Vec::new();
    for part in promise.split(',').map(str::trim) {
        if part.is_empty() {
            continue;
        }
        let Some(shape) = Shape::parse(part) else {
            return Err(format!(
                "“{part}” is none of heading, text, code, table, and list 1 to list {MAX_ITEMS}."
            ));
        };
        shapes.push(shape);
    }
    Ok(shapes)
}

fn merge_paragraphs(mut shapes: Vec<Shape>) -> Vec<Shape> {
    shapes.dedup_by(|a, b| *a == Shape::Text && *b == Shape::Text);
    shapes
}

/// Describes the first place where an answer departs from an outline. Paragraphs in a row count as one text.
pub fn broken_promise(promise: &[Shape], answer: &str) -> Option<String> {
    let blocks = parse(answer);
    let given = blocks.iter().filter_map(|(_, block)| Shape::of(block));
    let given = merge_paragraphs(given.collect());
    let promise = merge_paragraphs(promise.to_vec());
    let at = (0..promise.len().max(given.len())).find(|&at| promise.get(at) != given.get(at))?;
    Some(format!(
        "The outline promised {} where the answer has {}.",
        Shape::words(promise.get(at)),
        Shape::words(given.get(at))
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_departure_is_named() {
        let check = |promise, answer| broken_promise(&parse_promise(promise).unwrap(), answer);
        assert_eq!(check("Text, list 2,", "a\n\nb\n\n1. c\n2. d"), None);
        assert_eq!(
            check("list 3", "- a\n- b").unwrap(),
            "The outline promised a list of 3 where the answer has a list of 2."
        );
        assert_eq!(
            check("text", "a\n\n# b").unwrap(),
            "The outline promised nothing more where the answer has a heading."
        );
        assert!(
            parse_promise("text, picture")
                .unwrap_err()
                .starts_with("“picture” is none of")
        );
    }
}
