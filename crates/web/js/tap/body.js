// Reports the bytes of a fetched body as they arrive, however slowly the app reads. The app keeps the
// real Response, so `url`, `clone()` and native APIs work as ever. Its `body` becomes a stream of
// ours, because a cancel reaches the server only if every reader of the body gets it.

import { ABORTED, CHUNK, CLOSED, outsideZone, post } from "./hub.js";

/** How far the tap reads ahead of the app, in a body that may be a large download. */
const READ_AHEAD_BYTES = 1e6;

/**
 * @param {number} id
 * @param {import("./hub.js").Exchange} exchange
 * @param {any} response a Response
 * @param {boolean} isEager whether to read the body even if the app never does. The browser then holds
 *   all that the app has not read, so this is only for a model's answer.
 * @param {() => void} fail
 */
export function watchBody(id, exchange, response, isEager, fail) {
  const prototype = Object.getPrototypeOf(response);
  const nativeBody = () => /** @type {ReadableStream} */ (Reflect.get(prototype, "body", response));
  const define = (/** @type {string} */ name, /** @type {PropertyDescriptor} */ descriptor) =>
    Object.defineProperty(response, name, { configurable: true, ...descriptor });
  let reported = 0;
  let delivered = 0;
  /** @type {unknown} */
  let wanted = true;
  /** @type {ReadableStreamDefaultReader<Uint8Array> | undefined} */
  let copyReader;
  /** @type {ReadableStreamDefaultReader<Uint8Array> | undefined} */
  let appReader;
  /** @type {ReadableStream | undefined} */
  let body;

  const letGo = (/** @type {unknown} */ why) => copyReader?.cancel(why).catch(() => {});

  // Whichever reader gets a byte first reports it, so the app can never be ahead of us.
  const report = (/** @type {Uint8Array} */ bytes, /** @type {number} */ end) => {
    if (end <= reported) return;
    wanted &&= post(CHUNK, id, bytes.subarray(reported - end));
    reported = end;
    if (!wanted) letGo(0);
  };

  const reportAll = async (/** @type {ReadableStreamDefaultReader<Uint8Array>} */ reader) => {
    let end = 0;
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      end += read.value.length;
      report(read.value, end);
    }
    post(CLOSED, id);
  };

  const readCopy = () => {
    if (copyReader || appReader || response.bodyUsed) return;
    const reader = prototype.clone.call(response).body.getReader();
    copyReader = reader;
    outsideZone(() => reportAll(reader).catch(fail));
  };

  const openForApp = () => {
    if (copyReader) return nativeBody().getReader();
    const readAhead = new TransformStream(
      {
        transform(bytes, controller) {
          report(bytes, reported + bytes.length);
          controller.enqueue(bytes);
        },
        flush: () => void post(CLOSED, id),
      },
      {},
      new ByteLengthQueuingStrategy({ highWaterMark: READ_AHEAD_BYTES }),
    );
    const reader = nativeBody().pipeThrough(readAhead).getReader();
    outsideZone(() => reader.closed.catch(fail));
    return reader;
  };

  /** @type {UnderlyingByteSource} */
  const source = {
    type: "bytes",
    // An untapped body hands a slow reader its whole backlog at once, so this one does too.
    async pull(controller) {
      const parts = [];
      const start = delivered;
      appReader ??= openForApp();
      while (delivered == start || delivered < reported) {
        const { value: bytes } = await appReader.read();
        if (!bytes) break;
        parts.push({ bytes, offset: delivered - start });
        delivered += bytes.length;
        report(bytes, delivered);
      }
      if (delivered > start) {
        const all = new Uint8Array(delivered - start);
        for (const { bytes, offset } of parts) all.set(bytes, offset);
        controller.enqueue(all);
      } else {
        post(CLOSED, id);
        controller.close();
        controller.byobRequest?.respond(0);
      }
    },
    cancel(why) {
      post(ABORTED, id);
      letGo(why);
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
