//! The collector's read token. The dashboard asks for it, and it is kept for the tab only.

use leptos::prelude::window;
use web_sys::Storage;

const KEY: &str = "firstink.token";

fn storage() -> Option<Storage> {
    window().session_storage().ok().flatten()
}

/// Returns the token, or an empty string if none has been given.
pub fn get() -> String {
    let token = storage().and_then(|storage| storage.get_item(KEY).ok()?);
    token.unwrap_or_default()
}

pub fn set(token: &str) {
    if let Some(storage) = storage() {
        let _ = storage.set_item(KEY, token);
    }
}
