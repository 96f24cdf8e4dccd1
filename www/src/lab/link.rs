//! A set-up as part of a URL: `1.` and then its JSON, packed with zlib and written in base64url.
//! zlib's checksum shows damage. Every field is written, so a later change of defaults changes no link.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use super::setup::Setup;
use super::validation::validate;

const VERSION: u32 = 1;

/// This is more than the longest texts take, and little enough to unpack at once.
const MAX_JSON_BYTES: usize = 2 << 20;

pub fn encode(setup: &Setup) -> String {
    pack(&serde_json::to_vec(setup).unwrap_or_default())
}

fn pack(json: &[u8]) -> String {
    format!(
        "{VERSION}.{}",
        BASE64_URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(json, 6))
    )
}

/// An error's text completes the sentence "This link cannot be opened: ".
pub fn decode(code: &str) -> Result<Setup, String> {
    let damaged = || "it is damaged or was cut short".to_owned();
    // A link at the end of a sentence often takes the punctuation along.
    let (version, packed) = code
        .trim_end_matches(['.', ',', ')', '!', ' '])
        .split_once('.')
        .ok_or_else(damaged)?;
    match version.parse() {
        Ok(VERSION) => {}
        Ok(later) if later > VERSION => return Err("it was made by a newer firstink".into()),
        _ => return Err(damaged()),
    }
    let packed = BASE64_URL_SAFE_NO_PAD
        .decode(packed)
        .map_err(|_| damaged())?;
    let json = decompress_to_vec_zlib_with_limit(&packed, MAX_JSON_BYTES).map_err(|_| damaged())?;
    let setup: Setup = serde_json::from_slice(&json).map_err(|error| error.to_string())?;
    validate(&setup)?;
    Ok(setup)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// As release 0.1 writes it, with every field away from its default. Never change this file.
    const FORMAT_1: &str = include_str!("setup/link-v1.json");

    #[test]
    fn a_link_of_format_1_opens_whole() {
        let setup = decode(&pack(FORMAT_1.as_bytes())).unwrap();
        assert_eq!(
            serde_json::to_value(&setup).unwrap(),
            serde_json::from_str::<Value>(FORMAT_1).unwrap()
        );
        assert_eq!(decode(&(encode(&setup) + ").")), Ok(setup));
    }

    #[test]
    fn any_cut_and_any_changed_character_is_noticed_or_harmless() {
        let code = encode(&Setup::default());
        for at in 0..code.len() {
            assert!(decode(&code[..at]).is_err(), "cut at {at}");
            let other = if code[at..].starts_with('A') {
                'B'
            } else {
                'A'
            };
            let changed = format!("{}{other}{}", &code[..at], &code[at + 1..]);
            assert!(
                decode(&changed)
                    .ok()
                    .is_none_or(|setup| setup == Setup::default()),
                "changed at {at}"
            );
        }
    }

    #[test]
    fn what_no_control_could_set_is_named() {
        for (pointer, value, expected) in [
            (
                "/scenario/tokens_per_s",
                json!(0),
                "tokens_per_s is 0; it must be from 1 to 2000",
            ),
            ("/panes", json!([]), "it has 0 panes; there can be 1 to 4"),
            (
                "/panes/0/strategy",
                json!("<img>"),
                "it names a strategy that this version lacks",
            ),
            (
                "/look/colours/page",
                json!("url(x)"),
                "a colour is not written as #rrggbb",
            ),
            (
                "/source",
                json!("replay"),
                "it replays a record, and holds none",
            ),
        ] {
            let mut json = serde_json::to_value(Setup::default()).unwrap();
            *json.pointer_mut(pointer).unwrap() = value;
            assert_eq!(
                decode(&pack(json.to_string().as_bytes())),
                Err(expected.into())
            );
        }
        assert_eq!(
            decode("2.abc"),
            Err("it was made by a newer firstink".into())
        );
        assert!(decode(&pack(&vec![b' '; 50 << 20])).is_err());
    }
}
