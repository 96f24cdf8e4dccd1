//! The wasm module that the loader fetches. `pkg/src/module.js` calls these functions.
#![no_main]

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

// The standard allocator is 2 KB larger, compressed.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Takes any message except a chunk.
#[wasm_bindgen]
pub fn receive(kind: u32, id: u32, at: f64, data: JsValue) -> u32 {
    firstink_web::receive(kind, id, at, &data) as u32
}

thread_local! {
    /// JavaScript writes each chunk into this buffer, which saves an allocation per chunk.
    static INBOX: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for a chunk of this length, and returns where to write it.
#[wasm_bindgen]
pub fn inbox(length: usize) -> *mut u8 {
    INBOX.with_borrow_mut(|inbox| {
        inbox.resize(length, 0);
        inbox.as_mut_ptr()
    })
}

/// Takes the chunk that JavaScript has written into the inbox.
#[wasm_bindgen]
pub fn receive_chunk(id: u32, at: f64, length: usize) -> u32 {
    INBOX.with_borrow(|inbox| {
        firstink_web::receive_chunk(id, at, inbox.get(..length).unwrap_or_default()) as u32
    })
}
