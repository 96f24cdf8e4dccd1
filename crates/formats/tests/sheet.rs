//! CSV as people save it.

use firstink_formats::{read_sheet, text_cell};

fn read(text: &str) -> Vec<(usize, String)> {
    let rows = read_sheet(text, &["id", "shown_first"], &["note"]).unwrap();
    rows.into_iter()
        .map(|row| (row.line, row.cells.join("/")))
        .collect()
}

#[test]
fn delimiters_titles_empty_rows_and_header_case_make_no_difference() {
    for (text, lines) in [
        ("id,shown_first\nx,é\ny,b\n", [2, 3]),
        (
            "\u{feff}Votes, all of them\r\n\r\nShown First;ID;other\r\né;x;1\r\n;;\r\n b ;y\r\n",
            [4, 6],
        ),
        ("id\tshown_first\rx\té\rid\tshown_first\ry\tb", [2, 4]),
    ] {
        assert_eq!(
            read(text),
            [(lines[0], "x/é/".into()), (lines[1], "y/b/".into())],
            "{text}"
        );
    }
}

#[test]
fn a_missing_column_is_named() {
    let error = read_sheet("id;other\n1;2", &["id", "shown_first"], &[]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "no header row has the columns shown_first"
    );
}

#[test]
fn text_that_was_made_safe_for_a_spreadsheet_comes_back() {
    let text = format!("id,shown_first\n{},{}", text_cell("=1+1"), text_cell("'a"));
    assert!(text.ends_with("'=1+1,''a"));
    assert_eq!(read(&text), [(2, "=1+1/'a/".into())]);
}
