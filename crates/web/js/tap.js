// The one fetch tap. The loader bundles this file and the Rust crate imports it, so it may import
// nothing itself. It only stamps and passes on; what a message means is decided in Rust.

// The messages. A pasted loader meets later modules, so these numbers and the names in `Exchange`
// never change under `kit/v1`. `src/message.rs` is the other end.
export const GESTURE = 0;
export const START = 1;
export const HEAD = 2;
export const CHUNK = 3;
export const REASONING = 4;
export const CONTENT = 5;
export const CLOSED = 6;
export const FAILED = 7;
export const ABORTED = 8;
export const SKIPPED = 9;
export const CONFIGURE = 10;
export const OVERFLOW = 11;
export const FLUSH = 12;
export const STOP = 13;

/**
 * What is known of a request and its response.
 * @typedef {object} Exchange
 * @property {string} url absolute
 * @property {string} method in upper case
 * @property {boolean} [known] the path is a well-known model path, or the response is the AI SDK's
 * @property {boolean} [matched] the app wants it measured, whatever it answers
 * @property {boolean} [streams] the response's headers announce a stream
 * @property {string} [traceparent] a header to add, or the one that the request has
 * @property {number} [socket] which WebSocket it was sent on
 * @property {number} [status]
 * @property {string} [type] the response's type, such as `cors`
 * @property {{ get(name: string): string | null | undefined }} [headers]
 */

/**
 * Takes one message. To HEAD and CHUNK it answers whether it wants (more of) the body.
 * @typedef {(kind: number, id: number, at: number, data?: any) => unknown} Listener
 */

/**
 * @typedef {object} Hub
 * @property {Set<Listener>} listeners
 * @property {number} lastId
 * @property {(() => void) | undefined} [uninstall]
 * @property {((options: any) => any) | undefined} [join] gives further options to the running loader
 */

export const MODEL_PATH =
  /(\/completions|\/v1\/(responses|messages|chat)|\/v2\/chat|\/api\/(chat|generate)|streamGenerateContent|(converse|response)-stream|\/runs\/stream)$/;

const TRACEPARENT = "traceparent";
const GESTURES = ["click", "keydown", "submit"];

/** @type {any} */
const scope = globalThis;

/**
 * Every copy of this file on a page shares one hub, so fetch is wrapped once.
 * @type {Hub}
 */
export const hub = /* @__PURE__ */ (() => (scope[Symbol.for("firstink.v1")] ??= { listeners: new Set(), lastId: 0 }))();

/** @type {(kind: number, id: number, data?: unknown, at?: number) => unknown} */
export const post = (kind, id, data, at = performance.now()) => {
  let wanted;
  for (const listener of hub.listeners) {
    try {
      wanted = listener(kind, id, at, data) || wanted;
    } catch {
      // The chat comes first.
    }
  }
  return wanted;
};

/**
 * Announces a request, and returns its id with what is known of it.
 * @type {(url: string | URL, method?: string, more?: Partial<Exchange>) => [number, Exchange]}
 */
export const begin = (url, method = "GET", more) => {
  const { href, pathname } = new URL(url, globalThis.document?.baseURI ?? location);
  const id = ++hub.lastId;
  method = method.toUpperCase();
  const exchange = { url: href, method, known: method == "POST" && MODEL_PATH.test(pathname), ...more };
  post(START, id, exchange);
  return [id, exchange];
};

/**
 * Announces a response's headers, and returns whether its body is wanted.
 * @type {(id: number, exchange: Exchange, response: Pick<Exchange, "status" | "type" | "headers">) => unknown}
 */
export const head = (id, exchange, { status, type, headers }) => {
  const streams = /event-?stream|ndjson|jsonl|stream\+json/i.test(`${headers?.get("content-type")}`);
  exchange.known ||= !!(headers?.get("x-vercel-ai-data-stream") || headers?.get("x-vercel-ai-ui-message-stream"));
  return post(HEAD, id, Object.assign(exchange, { status, type, headers, streams }));
};

/**
 * Reports a body's bytes as they arrive, however slowly the app reads. The app keeps the real
 * Response, so `url`, `clone()` and native APIs work as ever. We read a clone, and `body` becomes a
 * stream of ours, because a cancel reaches the server only if both branches get it.
 * @type {(id: number, response: Response, fail: () => void) => void}
 */
const watchBody = (id, response, fail) => {
  const ours = /** @type {ReadableStream<Uint8Array>} */ (response.clone().body).getReader();
  const nativeBody = () => /** @type {ReadableStream} */ (Reflect.get(Response.prototype, "body", response));
  const letGo = (/** @type {unknown} */ why) => ours.cancel(why).catch(() => {});
  let reported = 0;
  let delivered = 0;
  /** @type {unknown} */
  let wanted = true;
  /** @type {ReadableStreamDefaultReader<Uint8Array> | undefined} */
  let theirs;
  /** @type {ReadableStream | undefined} */
  let body;

  // Whichever branch gets a byte first reports it, so the app can never be ahead of us.
  const report = (/** @type {Uint8Array} */ bytes, /** @type {number} */ end) => {
    if (wanted && end > reported) {
      wanted = post(CHUNK, id, bytes.subarray(reported - end));
      reported = end;
      if (!wanted) letGo(0);
    }
  };

  (async () => {
    for (let end = 0, read; !(read = await ours.read()).done;) report(read.value, (end += read.value.length));
    post(CLOSED, id);
  })().catch(fail);

  /** @type {UnderlyingByteSource} */
  const source = {
    type: "bytes",
    // An untapped body hands a slow reader its whole backlog at once, so this one does too.
    async pull(controller) {
      const parts = [];
      const start = delivered;
      theirs ??= nativeBody().getReader();
      for (let read; (delivered == start || delivered < reported) && !(read = await theirs?.read())?.done;) {
        const bytes = /** @type {Uint8Array} */ (read?.value);
        parts.push([bytes, delivered - start]);
        report(bytes, (delivered += bytes.length));
      }
      if (delivered > start) {
        const all = new Uint8Array(delivered - start);
        for (const part of parts) all.set(.../** @type {[Uint8Array, number]} */ (part));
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
      return (theirs ?? nativeBody()).cancel(why);
    },
  };

  const wrap = () => {
    try {
      return new ReadableStream(source);
    } catch {
      // WebKit has no byte streams.
      return new ReadableStream(/** @type {any} */ ({ ...source, type: undefined }), { highWaterMark: 0 });
    }
  };
  Object.defineProperty(response, "body", {
    configurable: true,
    get: () => body ?? (response.bodyUsed ? nativeBody() : (body = wrap())),
  });
};

/** @type {(original: typeof fetch) => typeof fetch} */
const tapFetch = (original) =>
  /** @this {unknown} */
  function (...args) {
    const [input, init] = /** @type {[Request, RequestInit?]} */ (args);
    const send = () => original.apply(this, args);
    let id = 0;
    let exchange = /** @type {Exchange} */ ({});
    try {
      if (hub.listeners.size) [id, exchange] = begin(input.url ?? input, init?.method ?? input.method);
      // A Request as `init` cannot be copied.
      if (exchange.traceparent && !(init instanceof Request)) {
        const headers = new Headers(init?.headers ?? input.headers);
        headers.set(TRACEPARENT, (exchange.traceparent = headers.get(TRACEPARENT) ?? exchange.traceparent));
        args[1] = { ...init, headers };
      }
    } catch {
      // Bad arguments get the browser's own error.
    }
    const fail = () => void post((init?.signal ?? input.signal)?.aborted ? ABORTED : FAILED, id);
    if (!id) return send();
    return send().then(
      (response) => {
        try {
          if (head(id, exchange, response)) {
            if (response.status == 204) post(CLOSED, id);
            else watchBody(id, response, fail);
          }
        } catch {
          // Another tool has used the body.
          post(SKIPPED, id);
        }
        return response;
      },
      (error) => {
        fail();
        throw error;
      },
    );
  };

const onGesture = (/** @type {Event & Partial<KeyboardEvent>} */ event) => {
  // Safari ends a composition before the Enter that confirms it; only its key code tells.
  const sends =
    event.type != "keydown" || (event.key == "Enter" && !event.shiftKey && !event.isComposing && event.keyCode != 229);
  if (event.isTrusted && sends) {
    post(GESTURE, 0, { type: event.type, detail: event.detail, target: event.composedPath()[0] }, event.timeStamp);
  }
};

/** Wraps fetch and listens for gestures. Returns a function that undoes both where it can. */
const wrapPage = () => {
  const original = fetch;
  const tapped = (globalThis.fetch = Object.assign(tapFetch(original), original));
  for (const type of GESTURES) addEventListener(type, onGesture, true);
  return () => {
    // If another tool has wrapped ours since, ours stays in its chain and passes everything through.
    if (fetch == tapped) {
      globalThis.fetch = original;
      for (const type of GESTURES) removeEventListener(type, onGesture, true);
      hub.uninstall = undefined;
    }
  };
};

/** The id for an answer that a Rust front end reports by hand. */
export function nextId() {
  return ++hub.lastId;
}

/**
 * Sends every message to `listener` until the returned function is called.
 * @param {Listener} listener
 * @returns {() => void}
 */
export function listen(listener) {
  const { listeners } = hub;
  listeners.add(listener);
  hub.uninstall ??= wrapPage();
  return () => {
    listeners.delete(listener);
    if (!listeners.size) hub.uninstall?.();
  };
}
