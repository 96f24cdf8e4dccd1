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
    let line = without_open_link(line);
    // Marks at the very end may open something or be half of a closing. Those that close are put back.
    let bare = line.trim_end_matches([' ', '*', '~', '`']);
    let closing: String = open_marks(bare).into_iter().rev().collect();
    format!("{bare}{closing}")
}

/// A link shows its words while its destination is on the way.
fn without_open_link(line: &str) -> String {
    if let Some((before, destination)) = line.rsplit_once("](")
        && !destination.contains(')')
        && let Some((before, words)) = before.rsplit_once('[')
    {
        return format!("{before}{words}");
    }
    line.into()
}

/// The marks of code, emphasis and strikethrough that a line leaves open, from the outermost inwards.
fn open_marks(line: &str) -> Vec<char> {
    let characters: Vec<_> = line.chars().collect();
    let runs: Vec<_> = characters.chunk_by(|a, b| a == b && *a != '`').collect();
    let mut open = Vec::new();
    let mut before = ' ';
    for (index, run) in runs.iter().enumerate() {
        let mark = run[0];
        let after = runs.get(index + 1).map_or(' ', |next| next[0]);
        let is_in_code = open.last() == Some(&'`');
        let is_emphasis = mark == '*' || (mark == '~' && run.len() > 1);
        // One star within a word or a sum, as in 2*3, is no mark.
        let can_open = !after.is_whitespace() && (run.len() > 1 || !before.is_ascii_alphanumeric());
        match mark {
            '`' if is_in_code => drop(open.pop()),
            _ if is_in_code || before == '\\' => {}
            '`' => open.push(mark),
            _ if !is_emphasis => {}
            _ if open.last() == Some(&mark) && !before.is_whitespace() => {
                open.truncate(open.len().saturating_sub(run.len()));
            }
            _ if can_open => open.extend_from_slice(run),
            _ => {}
        }
        before = mark;
    }
    open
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
            ("a *b", "p(a em(b))"),
            ("a **b *c", "p(a strong(b em(c)))"),
            ("a **b `c", "p(a strong(b code(c)))"),
            ("a ~~b", "p(a del(b))"),
            ("用**八十", "p(用strong(八十))"),
            ("2*3 in ~5 s", "p(2*3 in ~5 s)"),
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
