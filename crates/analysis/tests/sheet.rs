//! CSV as people save it.

use firstink_analysis::{decode_text, read_sheet, text_cell};

fn read(bytes: &[u8]) -> Vec<(usize, String)> {
    let rows = read_sheet(&decode_text(bytes), &["id", "shown_first"], &["note"]).unwrap();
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
            read(text.as_bytes()),
            [(lines[0], "x/é/".into()), (lines[1], "y/b/".into())],
            "{text}"
        );
    }
}

#[test]
fn utf_16_and_latin_1_are_decoded() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    for bytes in [
        utf16("\u{feff}id,shown_first\nx,é", u16::to_le_bytes),
        utf16("id,shown_first\nx,é", u16::to_be_bytes),
        b"id,shown_first\nx,\xe9".to_vec(),
    ] {
        assert_eq!(read(&bytes), [(2, "x/é/".into())]);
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
    assert_eq!(read(text.as_bytes()), [(2, "=1+1/'a/".into())]);
}
