//! Completes unfinished Markdown, so that its delimiters do not flash up as text.

/// `text` must start at the start of a block.
pub fn heal(text: &str) -> String {
    let last_line_start = text.rfind('\n').map_or(0, |at| at + 1);
    let (earlier_lines, line) = text.split_at(last_line_start);
    let fences = earlier_lines.lines().filter(|line| is_fence(line)).count();
    let is_in_code_block = fences % 2 == 1;
    if is_in_code_block {
        let may_become_fence = line.trim().bytes().all(|byte| byte == b'`');
        let shown = if may_become_fence {
            earlier_lines
        } else {
            text
        };
        return shown.into();
    }
    // A line of nothing but syntax is held back. A dash alone would turn the line above into a heading, for one frame.
    if line.bytes().all(|byte| b" -=*_#`|:>".contains(&byte)) {
        return with_table_rule(earlier_lines);
    }
    if is_fence(line) {
        return text.into();
    }
    with_table_rule(&format!("{earlier_lines}{}", close_delimiters(line)))
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

/// Adds the rule under a table's first row, which would be a paragraph until that rule has come.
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

fn close_delimiters(line: &str) -> String {
    let line = without_open_link(line);
    // Delimiters at the very end may open something, or be half of a closing one. So all of them are
    // dropped, and then whatever is open is closed.
    let bare = line.trim_end_matches([' ', '*', '~', '`']);
    let closing: String = open_delimiters(bare).into_iter().rev().collect();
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

/// The delimiters of code, emphasis and strikethrough that a line leaves open, from the outermost inwards.
fn open_delimiters(line: &str) -> Vec<char> {
    let characters: Vec<_> = line.chars().collect();
    // A run is one character, repeated. Each backtick is a run of its own.
    let runs: Vec<_> = characters.chunk_by(|a, b| a == b && *a != '`').collect();
    let mut open = Vec::new();
    let mut before = ' ';
    for (index, run) in runs.iter().enumerate() {
        let character = run[0];
        let after = runs.get(index + 1).map_or(' ', |next| next[0]);
        let is_in_code = open.last() == Some(&'`');
        let is_emphasis = character == '*' || (character == '~' && run.len() > 1);
        // One star within a word or a sum, as in 2*3, is no delimiter.
        let can_open = !after.is_whitespace() && (run.len() > 1 || !before.is_ascii_alphanumeric());
        let can_close = open.last() == Some(&character) && !before.is_whitespace();
        let is_escaped = before == '\\';
        if is_in_code {
            if character == '`' {
                open.pop();
            }
        } else if !is_escaped {
            if character == '`' {
                open.push(character);
            } else if is_emphasis && can_close {
                open.truncate(open.len().saturating_sub(run.len()));
            } else if is_emphasis && can_open {
                open.extend_from_slice(run);
            }
        }
        before = character;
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
