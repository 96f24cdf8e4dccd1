//! An error has one cause, and advice that fits the interface in which it is read.

use firstink_formats::{Cause, FileText, ImportError, Interface, read_file};

fn error_of(bytes: &[u8], mappings: &[&str]) -> ImportError {
    let file = FileText {
        text: String::from_utf8_lossy(bytes),
        has_bad_bytes: str::from_utf8(bytes).is_err(),
    };
    let mappings: Vec<_> = mappings.iter().map(|text| text.parse().unwrap()).collect();
    read_file(&file, "f", &mappings).unwrap_err()
}

#[test]
fn a_page_names_its_column_map_where_the_cli_names_its_option() {
    let error = error_of(b"a,b\n1,2\n", &["total_ms=c"]);
    assert_eq!(error.cause, Cause::MappedColumnAbsent("c".into()));
    assert_eq!(
        error.to_string(),
        r#"it has no column "c", which --map names"#
    );
    assert_eq!(
        error.message(Interface::Page),
        r#"it has no column "c", which the column map names"#
    );
}

#[test]
fn only_the_cli_offers_to_name_an_encoding() {
    let error = error_of(b"a,b\n\xe9,2\n", &[]);
    assert_eq!(
        error.cause.to_string(),
        "it fits no format that firstink reads"
    );
    assert_eq!(
        error.to_string(),
        "it fits no format that firstink reads. Name the column or key that holds a duration with \
         --map first_token_ms=COLUMN. Line 2 is garbled. Save the file as UTF-8, or name its \
         encoding, as in --encoding windows-1252"
    );
    assert_eq!(
        error.message(Interface::Page),
        "it fits no format that firstink reads. Name the column or key that holds a duration with \
         the column map first_token_ms=COLUMN. Line 2 is garbled. Save the file as UTF-8"
    );
}

#[test]
fn only_the_cli_offers_a_pipe_for_a_compressed_file() {
    let error = error_of(b"\x1f\x8b\x08\x00", &[]);
    assert!(error.to_string().contains("zcat"));
    assert_eq!(
        error.message(Interface::Page),
        "it is compressed; unpack it first"
    );
}
