//! Two labels that look the same must be the same, or they would split a group.

use firstink_core::{Record, Value};

use crate::file_text::FileText;

/// The no-break spaces, which a label picks up when it is pasted from a page or a document.
const OTHER_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// A zero-width space, a word joiner, and a byte-order mark from files that were joined.
const INVISIBLE: [char; 3] = ['\u{200b}', '\u{2060}', '\u{feff}'];

/// Gives a record's texts plain spaces and composed accents. A text that the decoding of `source` has garbled is an error.
pub fn clean(record: &mut Record, source: &FileText) -> Result<(), String> {
    let mut cleaned = Record::default();
    for (field, value) in record.iter() {
        let clean = |text: &str| {
            if source.has_garbled(text) {
                return Err(format!("`{}` is garbled", field.name()));
            }
            Ok(plain(text))
        };
        match value {
            Value::Text(text) if !text.is_ascii() => cleaned.set_text(field, &clean(text)?),
            Value::Map(entries) => {
                for (key, text) in entries {
                    // A key is only checked for garbling, and keeps its spelling.
                    clean(key)?;
                    if !text.is_ascii() {
                        cleaned.set_entry(field, key, &clean(text)?);
                    }
                }
            }
            _ => {}
        }
    }
    record.merge(&cleaned);
    Ok(())
}

fn plain(text: &str) -> String {
    let text = text.replace(OTHER_SPACES, " ").replace(INVISIBLE, "");
    composed(text.trim())
}

/// Unicode's NFC. A Mac may write `é` as `e` and an accent.
#[cfg(not(target_arch = "wasm32"))]
fn composed(text: &str) -> String {
    unicode_normalization::UnicodeNormalization::nfc(text).collect()
}

/// A page uses the browser's NFC, so that it need not load Unicode's tables.
#[cfg(target_arch = "wasm32")]
fn composed(text: &str) -> String {
    js_sys::JsString::from(text).normalize("NFC").into()
}
