// What all taps share: the messages, and the hub that passes them on. A tap only stamps and reports.
// What a message means is decided in Rust, where `src/message.rs` is the other end.

// A pasted loader meets later modules, so these numbers and the names in `Exchange` never change
// under `kit/v1`.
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
export const SENT = 14;
export const TIMED_OUT = 15;

/**
 * A listener's answer to HEAD and CHUNK is falsy if it wants nothing more of the body, and truthy if
 * it does. This truthy answer says that the body is of no use yet, though it may be later.
 */
export const MAYBE = 2;

/** The last argument of `begin`, for a connection that was not made for one question. */
export const SHARED = true;

/**
 * What is known of a request and its response.
 * @typedef {object} Exchange
 * @property {string} url absolute
 * @property {string} method in upper case, or `SOCKET` for a WebSocket
 * @property {boolean} [known] the path is a well-known model path, or the response is the AI SDK's
 * @property {boolean} [matched] the app wants it measured, whatever it answers
 * @property {boolean} [ignored] the app wants it left alone
 * @property {boolean} [streams] the response's headers announce a stream
 * @property {boolean} [shared] the connection was not made for one question
 * @property {string} [traceparent] a header to add, unless the request has one
 * @property {boolean} [traced] the loader can tell that it is a model request, which is to get that header
 * @property {HeadersInit} [sent] the headers of the request, once it has been sent
 * @property {Error} [caller] its stack names the script that made the request, or that reads its body
 * @property {number} [status]
 * @property {string} [type] the response's type, such as `cors`
 * @property {{ get(name: string): string | null | undefined }} [headers]
 */

/** @typedef {(kind: number, id: number, at: number, data?: any) => unknown} Listener */

/**
 * The global object of the page, of a worker, or of a frame of the page's origin.
 * @typedef {Window & typeof globalThis} Realm
 */

/**
 * Taps something in a realm. The function that it returns undoes this, or returns false if it cannot.
 * @typedef {(realm: Realm) => () => unknown} Tap
 */

/**
 * @typedef {object} Hub
 * @property {Set<Listener>} listeners
 * @property {number} lastId
 * @property {Map<Tap, () => unknown>} [taps] the taps that are in place, each with the function that removes it
 * @property {((options: any) => any) | undefined} [join] gives further options to the running loader
 */

export const MODEL_PATH =
  /(\/completions|\/v1\/(responses|messages|chat)|\/v2\/chat|\/api\/(chat|generate)|streamGenerateContent|(converse|response)-stream|\/runs\/stream)$/;

const HUB = /* @__PURE__ */ Symbol.for("firstink.v1");

/** @type {any} */
export const ownRealm = globalThis;

/**
 * Every copy of this file on a page shares one hub.
 * @type {Hub}
 */
export const hub = /* @__PURE__ */ (() => (ownRealm[HUB] ??= { listeners: new Set(), lastId: 0 }))();

/**
 * Whether this kit measures a realm. A frame that runs a kit of its own measures itself.
 * @type {(realm: any) => boolean}
 */
export const isOurs = (realm) => realm == ownRealm || !realm[HUB]?.join;

/**
 * Under zone.js, each timer and listener that is made in the app's zone makes Angular check the
 * whole page. Ours are made in the root zone.
 * @template Result
 * @param {() => Result} work
 * @returns {Result}
 */
export function outsideZone(work) {
  return ownRealm.Zone?.root ? ownRealm.Zone.root.run(work) : work();
}

/**
 * Sends a message to every listener. The result is truthy if any of them wants more.
 * @type {(kind: number, id: number, data?: unknown, at?: number) => unknown}
 */
export const post = (kind, id, data, at = performance.now()) => {
  let wanted;
  for (const listener of hub.listeners) {
    try {
      wanted = listener(kind, id, at, data) || wanted;
    } catch {
      // An error in the kit must not reach the app.
    }
  }
  return wanted;
};

/**
 * Announces a request, and returns its id with what is known of it.
 * @type {(realm: Realm, url: string | URL, method?: string, shared?: boolean) => [number, Exchange]}
 */
export const begin = (realm, url, method = "GET", shared = false) => {
  const { href, pathname } = new URL(url, realm.document?.baseURI ?? realm.location);
  const id = ++hub.lastId;
  method = method.toUpperCase();
  const exchange = { url: href, method, shared, known: method == "POST" && MODEL_PATH.test(pathname) };
  if (isOurs(realm)) post(START, id, exchange);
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

/** An id for an answer that has no connection of its own. */
export function nextId() {
  return ++hub.lastId;
}
