// Fetches and starts the wasm module. The build puts wasm-bindgen's glue into this file.

import { CHUNK, CONFIGURE, MAYBE, START, STOP } from "../../crates/web/js/tap/hub.js";
import { createExtras } from "./extras.js";
import instantiate, { inbox, receive, receive_chunk } from "./glue.js";

/** @import { Listener } from "../../crates/web/js/tap/hub.js" */

/** A longer read is split, because wasm memory never shrinks. Firefox can hand over tens of megabytes at once. */
const MAX_READ_BYTES = 1 << 18;

/** @type {ReturnType<typeof instantiate> | undefined} */
let starting;

/** This avoids `instantiateStreaming`, which fails on a wrong MIME type and saves nothing at this size. */
async function fetchWasm() {
  const response = await fetch(new URL("./firstink.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return instantiate({ module_or_path: await response.arrayBuffer() });
}

const utf8 = new TextEncoder();

/** @type {(data: Uint8Array | ArrayBuffer | ArrayBufferView | string) => Uint8Array} */
function toBytes(data) {
  if (data instanceof Uint8Array) return data;
  if (typeof data == "string") return utf8.encode(data);
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

/**
 * Makes the function that copies a chunk into the module, and returns whether more are wanted.
 * @type {(memory: WebAssembly.Memory) => (id: number, at: number, bytes: Uint8Array) => number}
 */
function createChunkWriter(memory) {
  let view = new Uint8Array(0);
  return function write(id, at, bytes) {
    for (; bytes.length > MAX_READ_BYTES; bytes = bytes.subarray(MAX_READ_BYTES)) {
      write(id, at, bytes.subarray(0, MAX_READ_BYTES));
    }
    // The view is renewed if it is too small. That includes the empty view that is left when the memory grows.
    if (bytes.length >= view.length) {
      const address = inbox(bytes.length + 1);
      view = new Uint8Array(memory.buffer, address, bytes.length + 1);
    }
    view.set(bytes);
    return receive_chunk(id, at, bytes.length);
  };
}

/**
 * @param {() => Promise<{ default: string }>} [loadBase64] the wasm in another form, for a bundler that
 *   does not copy the file that `new URL` names
 * @returns {Promise<Listener>}
 */
export async function connect(loadBase64) {
  starting ??= fetchWasm().catch(async (error) => {
    if (!loadBase64) throw error;
    const bytes = Uint8Array.from(atob((await loadBase64()).default), (byte) => byte.charCodeAt(0));
    return instantiate({ module_or_path: bytes });
  });
  const writeChunk = createChunkWriter((await starting).memory);
  const extras = createExtras();

  /**
   * The connections whose chunks are of no use until something else happens. They are not even copied.
   * @type {Set<number>}
   */
  const idle = new Set();

  return (kind, id, at, data) => {
    try {
      if (kind == CHUNK) {
        const wanted = idle.size && idle.has(id) ? MAYBE : writeChunk(id, at, toBytes(data));
        if (wanted == MAYBE) idle.add(id);
        return wanted;
      }
      idle.clear();
      if (kind == START) extras.note(data.url);
      if (kind == STOP) extras.configure({});
      return receive(kind, id, at, kind == CONFIGURE ? extras.configure(data) : data);
    } catch (error) {
      // An error in the kit must not reach the app.
      extras.explain("kit_failed", error);
      return false;
    }
  };
}
