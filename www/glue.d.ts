// wasm-bindgen's glue for `src/main.rs`. It exists only inside the build.

export function instantiate(wasm: ArrayBuffer): Promise<void>;
