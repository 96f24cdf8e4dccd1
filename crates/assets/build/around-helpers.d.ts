// What the glue around helpers.js provides.
declare const wasm: { memory: WebAssembly.Memory; __wbindgen_destroy_closure(data: number, table: number): void };
declare const CONSTANTS_START: number;
declare const CONSTANTS_END: number;
