// Fetches and starts the wasm module. The build puts wasm-bindgen's glue into this file.

import { CHUNK, CONFIGURE, START, STOP } from "../../crates/web/js/tap.js";
import { createExtras } from "./extras.js";
import { inbox, instantiate, memoryBytes, receive, receive_chunk } from "./glue.js";

/** @import { Listener } from "../../crates/web/js/tap.js" */

/** @type {Promise<void> | undefined} */
let started;

/** Not `instantiateStreaming`: it fails on a wrong MIME type, and saves nothing at this size. */
async function start() {
  const response = await fetch(new URL("./firstink.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  await instantiate(await response.arrayBuffer());
}

/** @type {(data: Uint8Array | ArrayBuffer | ArrayBufferView | string) => Uint8Array} */
function toBytes(data) {
  if (data instanceof Uint8Array) return data;
  if (typeof data == "string") return new TextEncoder().encode(data);
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

/** Wasm memory never shrinks, so a longer read counts as several. Firefox hands over tens of megabytes. */
const MAX_READ_BYTES = 1 << 18;

let [inboxAt, inboxLength] = [0, 0];

/** @type {(id: number, at: number, bytes: Uint8Array) => boolean} */
function passChunk(id, at, bytes) {
  for (; bytes.length > MAX_READ_BYTES; bytes = bytes.subarray(MAX_READ_BYTES)) {
    passChunk(id, at, bytes.subarray(0, MAX_READ_BYTES));
  }
  if (bytes.length > inboxLength) inboxAt = inbox((inboxLength = bytes.length));
  memoryBytes().set(bytes, inboxAt);
  return receive_chunk(id, at, bytes.length);
}

/**
 * @param {() => Promise<{ default: string }>} [loadBase64] the wasm in another form, for a bundler that
 *   does not copy the file that `new URL` names
 * @returns {Promise<Listener>}
 */
export async function connect(loadBase64) {
  await (started ??= start().catch(async (error) => {
    if (!loadBase64) throw error;
    await instantiate(Uint8Array.from(atob((await loadBase64()).default), (byte) => byte.charCodeAt(0)));
  }));
  const extras = createExtras();
  return (kind, id, at, data) => {
    try {
      if (kind == CHUNK) return passChunk(id, at, toBytes(data));
      if (kind == START) extras.note(data.url);
      if (kind == STOP) extras.configure({});
      return receive(kind, id, at, kind == CONFIGURE ? extras.configure(data) : data);
    } catch {
      // The chat comes first.
      return false;
    }
  };
}
