// wasm-bindgen's glue for `src/main.rs` and `src/bin/analyst.rs`. It exists only inside the build.

export default function instantiate(wasm: { module_or_path: ArrayBuffer }): Promise<unknown>;
export function analyse(task: unknown): string;
