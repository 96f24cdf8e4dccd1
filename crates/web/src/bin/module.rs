//! The wasm module that the loader fetches. `pkg/src/module.js` calls these two functions.
#![no_main]

use wasm_bindgen::prelude::*;

// The standard allocator is 2 KB larger, compressed.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Any message but a chunk.
#[wasm_bindgen]
pub fn receive(kind: u32, id: u32, at: f64, data: JsValue) -> bool {
    firstink_web::receive(kind, id, at, &data)
}

/// A chunk, by the shortest way.
#[wasm_bindgen]
pub fn receive_chunk(id: u32, at: f64, bytes: &[u8]) -> bool {
    firstink_web::receive_chunk(id, at, bytes)
}
