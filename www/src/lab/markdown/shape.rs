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
        Some(match kind.tag {
            "hr" => return None,
            "h3" => Self::Heading,
            "ul" | "ol" => Self::List(children.len()),
            "pre" => Self::Code,
            "table" => Self::Table,
            _ => Self::Text,
        })
    }

    fn words(shape: Option<&Self>) -> String {
        match shape {
            Some(Self::List(items)) => return format!("a list of {items}"),
            Some(Self::Heading) => "a heading",
            Some(Self::Text) => "text",
            Some(Self::Code) => "code",
            Some(Self::Table) => "a table",
            None => "nothing more",
        }
        .into()
    }
}

/// Reads a promise such as `heading, text, list 3`.
pub fn promised(promise: &str) -> Result<Vec<Shape>, String> {
    let shape = |part: &str| match part.to_ascii_lowercase().as_str() {
        "heading" => Some(Shape::Heading),
        "text" => Some(Shape::Text),
        "code" => Some(Shape::Code),
        "table" => Some(Shape::Table),
        part => part
            .strip_prefix("list")?
            .trim()
            .parse()
            .ok()
            .filter(|items| (1..=MAX_ITEMS).contains(items))
            .map(Shape::List),
    };
    let unknown = |part| {
        format!("“{part}” is none of heading, text, code, table, and list 1 to list {MAX_ITEMS}.")
    };
    promise
        .split(',')
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .map(|part| shape(part).ok_or_else(|| unknown(part)))
        .collect()
}

/// The first place where an answer departs from an outline. Paragraphs in a row count as one text.
pub fn broken_promise(promise: &[Shape], answer: &str) -> Option<String> {
    let [promise, given] = [
        promise.to_vec(),
        parse(answer)
            .iter()
            .filter_map(|(_, block)| Shape::of(block))
            .collect(),
    ]
    .map(|mut shapes| {
        shapes.dedup_by(|a, b| (*a, *b) == (Shape::Text, Shape::Text));
        shapes
    });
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
        let check = |promise, answer| broken_promise(&promised(promise).unwrap(), answer);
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
            promised("text, picture")
                .unwrap_err()
                .starts_with("“picture” is none of")
        );
    }
}
