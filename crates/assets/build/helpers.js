// Takes the place of wasm-bindgen's helpers in the kit's glue, whose names these are. Theirs are
// 300 bytes larger, compressed, for cases that the kit never meets: closures that nobody drops, and
// gigabytes of text.

/* global wasm, CONSTANTS_START, CONSTANTS_END */
/* exported getDataViewMemory0, getStringFromWasm0, isLikeNone, makeClosure, passStringToWasm0, WASM_VECTOR_LEN */

const textDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
const textEncoder = new TextEncoder();

/**
 * The kit names properties by constant strings, some in every frame. Each is decoded once.
 * @type {Record<number, string>}
 */
const constants = {};

/** @type {Uint8Array | null} */
let cachedUint8ArrayMemory0 = null;
/** @type {DataView | null} */
let cachedDataViewMemory0 = null;
let WASM_VECTOR_LEN = 0;

/** A view of memory that has grown since is empty. */
function getUint8ArrayMemory0() {
  if (cachedUint8ArrayMemory0?.length) return cachedUint8ArrayMemory0;
  cachedDataViewMemory0 = new DataView(wasm.memory.buffer);
  return (cachedUint8ArrayMemory0 = new Uint8Array(wasm.memory.buffer));
}

function getDataViewMemory0() {
  getUint8ArrayMemory0();
  return cachedDataViewMemory0;
}

/** @type {(at: number, length: number) => string} */
function getStringFromWasm0(at, length) {
  const decode = () => textDecoder.decode(getUint8ArrayMemory0().subarray(at, at + length));
  return at >= CONSTANTS_START && at < CONSTANTS_END
    ? (constants[(at - CONSTANTS_START) * 1024 + length] ??= decode())
    : decode();
}

/** @type {(text: string, malloc: (size: number, alignment: number) => number) => number} */
function passStringToWasm0(text, malloc) {
  const bytes = textEncoder.encode(text);
  const at = malloc((WASM_VECTOR_LEN = bytes.length), 1);
  getUint8ArrayMemory0().set(bytes, at);
  return at;
}

const isLikeNone = (/** @type {unknown} */ value) => value == null;

/**
 * A closure that Rust drops while it runs is freed when it returns.
 * @type {(data: number, table: number, call: (...values: unknown[]) => unknown) => Function}
 */
function makeClosure(data, table, call) {
  let owners = 1;
  const closure = (/** @type {unknown[]} */ ...values) => {
    if (!owners) return;
    owners++;
    try {
      return call(data, table, ...values);
    } finally {
      closure._wbg_cb_unref();
    }
  };
  closure._wbg_cb_unref = () => --owners || wasm.__wbindgen_destroy_closure(data, table);
  return closure;
}
