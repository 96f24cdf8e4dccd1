//! Completes Markdown that stops in mid-air, so that its marks do not flash up as text.

/// `text` starts at the start of a block.
pub fn heal(text: &str) -> String {
    let (done, line) = text.split_at(text.rfind('\n').map_or(0, |at| at + 1));
    let is_fence = |line: &&str| line.trim_start().starts_with("```");
    if done.lines().filter(is_fence).count() % 2 == 1 {
        return if line.trim().bytes().all(|byte| byte == b'`') {
            done
        } else {
            text
        }
        .into();
    }
    // A dash alone would turn the line above into a heading, for one frame.
    if line.bytes().all(|byte| b" -=*_#`|:>".contains(&byte)) {
        return with_table_rule(done);
    }
    if is_fence(&line) {
        return text.into();
    }
    with_table_rule(&format!("{done}{}", closed(line)))
}

/// A table's first row is a paragraph until the rule under it has come.
fn with_table_rule(text: &str) -> String {
    let mut lines = text.lines().rev();
    match (lines.next(), lines.next()) {
        (Some(head), None | Some("")) if head.starts_with('|') => {
            let columns = head.trim_end().trim_matches('|').split('|').count();
            format!("{}\n{}|", text.trim_end(), "|-".repeat(columns))
        }
        _ => text.into(),
    }
}

fn closed(line: &str) -> String {
    if line.matches('`').count() % 2 == 1 {
        return line
            .strip_suffix('`')
            .map_or_else(|| format!("{line}`"), closed);
    }
    // A link shows its words while its destination is on the way.
    if let Some((before, destination)) = line.rsplit_once("](")
        && !destination.contains(')')
        && let Some((before, words)) = before.rsplit_once('[')
    {
        return format!("{before}{words}");
    }
    let outside_code: String = line.split('`').step_by(2).collect();
    let bare = line.trim_end_matches([' ', '*']);
    if outside_code
        .trim_end_matches([' ', '*'])
        .matches("**")
        .count()
        % 2
        == 1
    {
        return format!("{bare}**");
    }
    // Stars after a space open something that has no text yet.
    if line[bare.len()..].starts_with(' ') {
        bare
    } else {
        line
    }
    .into()
}

#[cfg(test)]
mod tests {
    use super::super::tree::outline;
    use super::heal;
    use crate::lab::setup::SAMPLES;

    #[test]
    fn unfinished_marks_do_not_show() {
        for (text, expected) in [
            ("a **b", "p(a strong(b))"),
            ("a **b*", "p(a strong(b))"),
            ("a **", "p(a)"),
            ("a *b*", "p(a em(b))"),
            ("a `b", "p(a code(b))"),
            ("a [b](http", "p(a b)"),
            ("a\n-", "p(a)"),
            ("| a | b", "table(tr(th(a)th(b)))"),
            ("| a | b |\n|-", "table(tr(th(a)th(b)))"),
            ("```\n2 ** n\n``", "pre(2 ** n)"),
        ] {
            assert_eq!(outline(&heal(text)), expected, "{text}");
        }
    }

    #[test]
    fn no_beginning_of_a_sample_shows_a_mark() {
        for (_, [.., text]) in SAMPLES {
            for (end, _) in text.char_indices() {
                let shown = outline(&heal(&text[..end]))
                    .replace("2 *", "")
                    .replace("500 *", "")
                    .replace(" * n", "");
                assert!(
                    !shown.contains(['`', '|', '#']) && !shown.contains("**"),
                    "{shown}"
                );
            }
        }
    }
}
