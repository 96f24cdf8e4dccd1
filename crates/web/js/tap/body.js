// Reports the bytes of a fetched body as they arrive, however slowly the app reads. The app keeps the
// real Response, so `url`, `clone()` and native APIs work as ever. Its `body` becomes a stream of
// ours, because a cancel reaches the server only if every reader of the body gets it.

import { Backlog } from "./backlog.js";
import { ABORTED, CHUNK, CLOSED, outsideZone, post } from "./hub.js";

/** @typedef {ReadableStreamDefaultReader<Uint8Array>} Reader */

/** How far the tap reads ahead of the app, in a body that may be a large download. */
const READ_AHEAD_BYTES = 1e6;

/**
 * @param {number} id
 * @param {import("./hub.js").Exchange} exchange
 * @param {any} response a Response
 * @param {boolean} isEager whether to read the body even if the app never does. All that the app has
 *   not read is then held in memory, so this is only for a model's answer.
 * @param {() => void} fail
 */
export function watchBody(id, exchange, response, isEager, fail) {
  const prototype = Object.getPrototypeOf(response);
  const nativeBody = () => /** @type {ReadableStream} */ (Reflect.get(prototype, "body", response));
  const define = (/** @type {string} */ name, /** @type {PropertyDescriptor} */ descriptor) =>
    Object.defineProperty(response, name, { configurable: true, ...descriptor });
  /** How many bytes of the body have been reported. */
  let reported = 0;
  /** @type {unknown} */
  let wanted = true;
  /**
   * This reader reads a clone of the response, until the app reads `body`.
   * @type {Reader | undefined}
   */
  let cloneReader;
  /** @type {Reader | undefined} */
  let appReader;
  /** @type {ReadableStream | undefined} */
  let body;
  const backlog = new Backlog();
  /** Whether the app is waiting for a chunk. */
  let isAwaited = false;
  let hasEnded = false;
  /** @type {((value?: unknown) => void) | undefined} */
  let resumeReading;

  const cancelClone = (/** @type {unknown} */ reason) => {
    cloneReader?.cancel(reason).catch(() => {});
    cloneReader = undefined;
  };

  // `end` is the chunk's end in the body. The app's reader starts from the first byte, so the clone's reader
  // may have reported some of its bytes already.
  const report = (/** @type {Uint8Array} */ bytes, /** @type {number} */ end) => {
    if (end <= reported) return;
    // The negative index counts from the chunk's end, and so takes the bytes that are new.
    wanted &&= post(CHUNK, id, bytes.subarray(reported - end));
    reported = end;
    if (!wanted) cancelClone(0);
  };

  const reportClone = async (/** @type {Reader} */ reader) => {
    let end = 0;
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      end += read.value.length;
      report(read.value, end);
    }
    if (!appReader) post(CLOSED, id);
  };

  const readClone = () => {
    if (cloneReader || appReader || response.bodyUsed) return;
    const reader = prototype.clone.call(response).body.getReader();
    cloneReader = reader;
    outsideZone(() => reportClone(reader).catch(fail));
  };

  const handOver = (/** @type {ReadableByteStreamController} */ controller) => {
    if (backlog.size) {
      isAwaited = false;
      resumeReading?.();
      controller.enqueue(backlog.takeAll());
    } else if (hasEnded) {
      controller.close();
      controller.byobRequest?.respond(0);
    }
  };

  const readForApp = async (/** @type {Reader} */ reader, /** @type {ReadableByteStreamController} */ controller) => {
    let end = 0;
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      // The clone is of no use now, but cancelling it must not delay the app's first chunk.
      if (end) cancelClone(0);
      end += read.value.length;
      report(read.value, end);
      backlog.add(read.value);
      if (isAwaited && end == reported) handOver(controller);
      const mayPause = !isAwaited && !(isEager && wanted);
      if (mayPause && backlog.size > READ_AHEAD_BYTES) await new Promise((resolve) => (resumeReading = resolve));
    }
    hasEnded = true;
    post(CLOSED, id);
    if (isAwaited) handOver(controller);
  };

  /** @type {UnderlyingByteSource} */
  const source = {
    type: "bytes",
    pull(controller) {
      isAwaited = true;
      if (appReader) return handOver(controller);
      const reader = nativeBody().getReader();
      appReader = reader;
      const passOnError = (/** @type {unknown} */ error) => {
        fail();
        controller.error(error);
      };
      outsideZone(() => Promise.all([readForApp(reader, controller), reader.closed]).catch(passOnError));
    },
    cancel(reason) {
      isAwaited = false;
      post(ABORTED, id);
      cancelClone(reason);
      return (appReader ?? nativeBody()).cancel(reason);
    },
  };

  const createBody = () => {
    try {
      return new ReadableStream(source);
    } catch {
      // WebKit has no byte streams.
      return new ReadableStream(/** @type {any} */ ({ ...source, type: undefined }), { highWaterMark: 0 });
    }
  };

  // The caller catches this, and reports the body as skipped.
  if (response.bodyUsed) throw new TypeError();
  if (isEager) readClone();
  // An app that calls one of these methods holds the whole body anyway, so a clone can then be read too.
  for (const name of isEager ? [] : ["text", "json", "arrayBuffer", "clone"]) {
    const method = response[name];
    const value = () => {
      readClone();
      return method.call(response);
    };
    define(name, { value, writable: true });
  }
  define("body", {
    get() {
      exchange.caller = new Error();
      if (!body && response.bodyUsed) return nativeBody();
      body ??= createBody();
      return body;
    },
  });
}
