//! Writes a strategy's markup as JSX. The attributes that a player reads become expressions of a `frame`.

/// `markup` must come from `strategies::markup`, in which `<` and `>` only ever belong to tags.
pub fn to_jsx(markup: &str) -> String {
    let mut jsx = String::new();
    let mut outline_parts = 0;
    for piece in markup.split('<').skip(1) {
        let (tag, text) = piece.split_once('>').unwrap_or((piece, ""));
        let (name, attributes) = tag.split_once(' ').unwrap_or((tag, ""));
        let mut props = vec![name.to_owned()];
        let mut children = text_of(text);
        for (name, value) in attributes_in(attributes) {
            match name {
                "data-slot" => children = format!("<Markdown slot={{frame.slots.{value}}} />"),
                "class" if value.contains("ink-for-") => {
                    props.push(format!(
                        "hidden={{frame.slots.answer.blocks.length > {outline_parts}}}"
                    ));
                    outline_parts += 1;
                }
                _ => {}
            }
            props.extend(prop(name, value));
        }
        jsx += &format!("<{}>{children}", props.join(" "));
    }
    jsx
}

/// Splits a tag's attributes into names and values. An attribute without a value gets an empty one.
fn attributes_in(mut text: &str) -> Vec<(&str, &str)> {
    let mut attributes = Vec::new();
    while !text.is_empty() {
        let name_end = text.find([' ', '=']).unwrap_or(text.len());
        let (name, rest) = text.split_at(name_end);
        let quoted = rest.strip_prefix("=\"").and_then(|it| it.split_once('"'));
        let (value, rest) = quoted.unwrap_or(("", rest));
        attributes.push((name, value));
        text = rest.trim_start();
    }
    attributes
}

/// The JSX for an attribute. `hidden` gets none, because `data-show` sets it.
fn prop(name: &str, value: &str) -> Option<String> {
    Some(match name {
        "hidden" => return None,
        "class" => format!("className=\"{value}\""),
        "tabindex" => format!("tabIndex={{{value}}}"),
        "data-show" => format!("hidden={{!frame.shows(\"{value}\")}}"),
        "data-action" => {
            "aria-disabled={hasDeeper || undefined} onClick={hasDeeper ? undefined : onDeeper}"
                .into()
        }
        "style" => {
            let (property, value) = value.split_once(": ")?;
            let property = property.replace("margin-top", "marginTop");
            format!("style={{{{ \"{property}\": \"{value}\" }}}}")
        }
        _ if value.is_empty() => name.into(),
        _ => format!("{name}=\"{value}\""),
    })
}

/// Escapes a text. In JSX a brace starts code, and white space at the end of a line is dropped.
fn text_of(text: &str) -> String {
    if text.trim().is_empty() {
        return text.into();
    }
    let escaped = text.replace('{', "&#123;").replace('}', "&#125;");
    escaped.replace('\n', " ")
}

#[cfg(test)]
mod tests {
    use super::to_jsx;

    #[test]
    fn cues_become_expressions_and_words_stay_words() {
        let markup =
            r#"<p class="a" style="--n: 1" data-show="waiting after" hidden>{x} class="b"</p>"#;
        assert_eq!(
            to_jsx(markup),
            r#"<p className="a" style={{ "--n": "1" }} hidden={!frame.shows("waiting after")}>&#123;x&#125; class="b"</p>"#
        );
    }
}
