// wasm-bindgen's glue for `crates/web/src/bin/module.rs`. It exists only inside the build.

export function instantiate(wasm: BufferSource): Promise<void>;
export function receive(kind: number, id: number, at: number, data: unknown): boolean;
export function memoryBytes(): Uint8Array;
export function inbox(length: number): number;
export function receive_chunk(id: number, at: number, length: number): boolean;
