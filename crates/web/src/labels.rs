//! The labels of a record: those that the app gives, and coarse ones about the browser.

use firstink_core::{Field, Record, collapse_ids};
use wasm_bindgen::JsValue;

use crate::platform::js::{self, Js};
use crate::platform::{call, global};

/// What an app may say about a request.
pub const OF_THE_APP: &[Field] = {
    use Field::*;
    &[
        Model,
        Route,
        Surface,
        Tenant,
        Channel,
        Variant,
        Release,
        Region,
        Node,
        Tags,
        Page,
        TurnId,
        Step,
        RequestId,
        TraceId,
        ReasoningBudget,
        Experiment,
        Phase,
        Concurrency,
        TargetTokens,
        PredictedMs,
    ]
};

/// Copies those entries of an object that name one of `fields`. Others are passed over.
pub fn read(object: &JsValue, fields: &[Field], record: &mut Record) {
    js::each_entry(object, &mut |key, value| {
        let Some(&field) = fields.iter().find(|field| is_spelled(field.name(), key)) else { return };
        if field == Field::Tags {
            js::each_entry(&js::unless_json(value), &mut |name, value| {
                if let Some(value) = text(&value) {
                    record.set_entry(field, name, &value);
                }
            });
        } else if field.is_numeric() {
            record.set_number(field, call("parseFloat", &[&value]).as_f64().unwrap_or(f64::NAN));
        } else {
            record.set_text(field, &text(&value).unwrap_or_default());
        }
    });
}

/// `turn_id` may also be spelled `turnId`, which is what `data-turn-id` becomes.
fn is_spelled(name: &str, key: &str) -> bool {
    let letters = |text| str::bytes(text).filter(|&byte| byte != b'_').map(|byte| byte | 0x20);
    letters(name).eq(letters(key))
}

/// Numbers and booleans are written out. An object is never a label.
fn text(value: &JsValue) -> Option<String> {
    (!value.is_object() && !value.is_null_or_undefined()).then(|| call("String", &[value]).as_string()).flatten()
}

/// The path of a URL, with ids collapsed. Empty for `blob:` and `data:`, whose path is their content.
pub fn path_of(url: &JsValue) -> String {
    let path = crate::platform::construct("URL", &[url]).text("pathname");
    if path.as_bytes().first() == Some(&b'/') { collapse_ids(&path) } else { String::new() }
}

pub fn describe_browser(record: &mut Record) {
    let navigator = global("navigator");
    let agent = navigator.text("userAgent");
    let is_touched = navigator.number("maxTouchPoints").is_some_and(|points| points > 1.0);
    record.set_text(Field::Browser, family(&agent));
    record.set_text(Field::Device, device(&agent, is_touched));
    record.set_text(Field::Connection, &navigator.field("connection").text("effectiveType"));
}

/// `str::contains` would bring a general search of 1 KB.
pub fn contains(text: &str, part: &str) -> bool {
    part.is_empty() || text.as_bytes().windows(part.len()).any(|window| window == part.as_bytes())
}

fn family(agent: &str) -> &'static str {
    // Each browser also names those after it. All browsers on iOS are WebKit, whatever their name.
    const FAMILIES: [(&str, &str); 4] =
        [("Firefox/", "firefox"), ("Edg/", "edge"), ("Chrome/", "chrome"), ("AppleWebKit/", "safari")];
    FAMILIES.iter().find(|(sign, _)| contains(agent, sign)).map_or("other", |(_, family)| family)
}

fn device(agent: &str, is_touched: bool) -> &'static str {
    let has = |sign| contains(agent, sign);
    // An iPad says that it is a Mac; no Mac has a touch screen.
    if has("iPad") || (has("Macintosh") && is_touched) || (has("Android") && !has("Mobi")) {
        "tablet"
    } else if has("Mobi") {
        "phone"
    } else {
        "desktop"
    }
}

#[cfg(test)]
mod tests {
    use super::{device, family};

    #[test]
    fn user_agents_become_coarse_labels() {
        for (agent, is_touched, expected) in [
            ("(Windows NT 10.0) AppleWebKit/537 Chrome/140 Safari/537 Edg/140", true, ("edge", "desktop")),
            ("(Linux; Android 10; K) AppleWebKit/537 Chrome/140 Mobile Safari/537", true, ("chrome", "phone")),
            ("(Android 14; Tablet; rv:140) Gecko/140 Firefox/140", true, ("firefox", "tablet")),
            ("(iPhone) AppleWebKit/605 CriOS/140 Mobile/15E148 Safari/604", true, ("safari", "phone")),
            ("(Macintosh) AppleWebKit/605 Version/18 Safari/605", true, ("safari", "tablet")),
            ("(Macintosh) AppleWebKit/605 Version/18 Safari/605", false, ("safari", "desktop")),
        ] {
            assert_eq!((family(agent), device(agent, is_touched)), expected, "{agent}");
        }
    }
}
