// Taps XMLHttpRequest.

import { ABORTED, CHUNK, CLOSED, FAILED, SKIPPED, TIMED_OUT, begin, head, post } from "./hub.js";
import { undoAll, wrapMethod } from "./wrap.js";

/** @import { Exchange, Tap } from "./hub.js" */

/**
 * @typedef {object} XhrState
 * @property {string} method
 * @property {string | URL} url
 * @property {[number, Exchange]} [begun] the id and the exchange, from `send` until nothing more is wanted
 * @property {number} reported how many characters of the response have been reported
 * @property {[string, string][]} sent the request's headers, among which another SDK may put a `traceparent`
 */

/** @type {Record<string, number>} */
const XHR_FAILURES = { error: FAILED, abort: ABORTED, timeout: TIMED_OUT };

/**
 * Asking for a header that is not exposed would log an error, so only those listed are read.
 * @type {(request: XMLHttpRequest) => Exchange["headers"]}
 */
const headersOf = (request) => {
  const lines = request.getAllResponseHeaders().split("\r\n");
  return { get: (name) => lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2) };
};

/**
 * Reports what an event has brought. Returns true if more is wanted.
 * @type {(request: XMLHttpRequest, state: XhrState, begun: [number, Exchange], event: string) => boolean}
 */
const reportProgress = (request, state, [id, exchange], event) => {
  const { status, responseType } = request;
  if (XHR_FAILURES[event]) {
    post(XHR_FAILURES[event], id);
    return false;
  }
  if (!status) return true;
  if (!exchange.status) {
    const type = new URL(exchange.url).origin == location.origin ? "basic" : "cors";
    if (!head(id, exchange, { status, type, headers: headersOf(request) })) return false;
    // Only text can be read while it streams.
    if (responseType && responseType != "text") {
      post(status < 400 ? SKIPPED : CLOSED, id);
      return false;
    }
  }
  const text = request.responseText.slice(state.reported);
  state.reported += text.length;
  if (text && !post(CHUNK, id, text)) return false;
  if (event == "load") {
    post(CLOSED, id);
    return false;
  }
  return true;
};

/** @type {Tap} */
export function tapXhr(realm) {
  const { prototype } = realm.XMLHttpRequest;
  /** @type {WeakMap<XMLHttpRequest, XhrState>} */
  const states = new WeakMap();

  /** @this {XMLHttpRequest} */
  function onEvent(/** @type {Event} */ { type }) {
    const state = states.get(this);
    if (state?.begun && !reportProgress(this, state, state.begun, type)) state.begun = undefined;
  }

  return undoAll(
    // Listening from `open` puts us before most handlers of the app, which may abort and so empty the text.
    wrapMethod(prototype, "open", (request, method, url) => {
      const begun = states.get(request)?.begun;
      if (begun) post(ABORTED, begun[0]);
      states.set(request, { method, url, reported: 0, sent: [] });
      for (const type of ["readystatechange", "progress", "load", ...Object.keys(XHR_FAILURES)]) {
        request.addEventListener(type, onEvent, true);
      }
    }),
    wrapMethod(prototype, "setRequestHeader", (request, name, value) => states.get(request)?.sent.push([name, value])),
    wrapMethod(prototype, "send", (request) => {
      const state = states.get(request);
      if (!state) return;
      state.begun ??= begin(realm, state.url, state.method);
      state.begun[1].sent = state.sent;
    }),
  );
}
