// wasm-bindgen's glue for `crates/web/src/bin/module.rs`. It exists only inside the build.

export default function instantiate(source: { module_or_path: BufferSource }): Promise<{ memory: WebAssembly.Memory }>;
export function receive(kind: number, id: number, at: number, data: unknown): number;
export function inbox(length: number): number;
export function receive_chunk(id: number, at: number, length: number): number;
