// wasm-bindgen's glue for `src/main.rs` and `src/bin/analyst.rs`. It exists only inside the build.

export function instantiate(wasm: ArrayBuffer): Promise<void>;
export function analyse(task: string, text: string, bytes: Uint8Array): string;
