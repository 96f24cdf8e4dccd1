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
  let reported = 0;
  /** @type {unknown} */
  let wanted = true;
  /**
   * It reads a clone, until the app reads `body`.
   * @type {Reader | undefined}
   */
  let copyReader;
  /** @type {Reader | undefined} */
  let appReader;
  /** @type {ReadableStream | undefined} */
  let body;
  const backlog = new Backlog();
  let isAwaited = false;
  let hasEnded = false;
  /** @type {((value?: unknown) => void) | undefined} */
  let readOn;

  const dropCopy = (/** @type {unknown} */ why) => {
    copyReader?.cancel(why).catch(() => {});
    copyReader = undefined;
  };

  // The app's reader starts from the first byte, so some of its bytes have been reported before.
  const report = (/** @type {Uint8Array} */ bytes, /** @type {number} */ end) => {
    if (end <= reported) return;
    wanted &&= post(CHUNK, id, bytes.subarray(reported - end));
    reported = end;
    if (!wanted) dropCopy(0);
  };

  const reportCopy = async (/** @type {Reader} */ reader) => {
    let end = 0;
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      end += read.value.length;
      report(read.value, end);
    }
    if (!appReader) post(CLOSED, id);
  };

  const readCopy = () => {
    if (copyReader || appReader || response.bodyUsed) return;
    const reader = prototype.clone.call(response).body.getReader();
    copyReader = reader;
    outsideZone(() => reportCopy(reader).catch(fail));
  };

  const handOver = (/** @type {ReadableByteStreamController} */ controller) => {
    if (backlog.size) {
      isAwaited = false;
      readOn?.();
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
      if (end) dropCopy(0);
      end += read.value.length;
      report(read.value, end);
      backlog.add(read.value);
      if (isAwaited && end == reported) handOver(controller);
      const mayPause = !isAwaited && !(isEager && wanted);
      if (mayPause && backlog.size > READ_AHEAD_BYTES) await new Promise((resolve) => (readOn = resolve));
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
    cancel(why) {
      isAwaited = false;
      post(ABORTED, id);
      dropCopy(why);
      return (appReader ?? nativeBody()).cancel(why);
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

  if (response.bodyUsed) throw new TypeError();
  if (isEager) readCopy();
  // An app that calls one of these holds the whole body anyway.
  for (const name of isEager ? [] : ["text", "json", "arrayBuffer", "clone"]) {
    const method = response[name];
    const value = () => {
      readCopy();
      return method.call(response);
    };
    define(name, { value, writable: true });
  }
  define("body", {
    get() {
      exchange.caller = new Error();
      return body ?? (response.bodyUsed ? nativeBody() : (body = createBody()));
    },
  });
}
