// Taps XMLHttpRequest.

import { ABORTED, CHUNK, CLOSED, FAILED, SKIPPED, begin, head, post } from "../../crates/web/js/tap.js";
import { wrapMethod } from "./wrap.js";

/** @import { Exchange } from "../../crates/web/js/tap.js" */
/** @import { Transport } from "../types/index.js" */

/**
 * @typedef {object} Request
 * @property {string} method
 * @property {string | URL} url
 * @property {[number, Exchange]} [begun] there from `send` until nothing more is wanted
 * @property {boolean} [hasHead]
 * @property {number} reported how much of the text
 */

/** @type {Transport} */
export const xhr = () => {
  /** @type {WeakMap<XMLHttpRequest, Request>} */
  const requests = new WeakMap();

  /** @this {XMLHttpRequest} */
  function onEvent(/** @type {Event} */ { type }) {
    const request = requests.get(this);
    if (!request?.begun) return;
    const [id, exchange] = request.begun;
    const end = (/** @type {number} */ kind) => {
      post(kind, id);
      request.begun = undefined;
    };
    if (type == "error") return end(FAILED);
    if (type == "abort" || type == "timeout") return end(ABORTED);
    if (!this.status) return;
    if (!request.hasHead) {
      request.hasHead = true;
      // Asking for a header that is not exposed would log an error, so only those listed are read.
      const lines = this.getAllResponseHeaders().split("\r\n");
      const get = (/** @type {string} */ name) =>
        lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2) ?? null;
      const type = new URL(exchange.url).origin == location.origin ? "basic" : "cors";
      if (!head(id, exchange, { status: this.status, type, headers: { get } })) return void (request.begun = undefined);
      // Only text can be read while it streams.
      if (this.responseType && this.responseType != "text") return end(this.status < 400 ? SKIPPED : CLOSED);
    }
    const text = this.responseText.slice(request.reported);
    request.reported += text.length;
    if (text && !post(CHUNK, id, text)) request.begun = undefined;
    if (type == "load") end(CLOSED);
  }

  const undo = [
    // Listening from `open` puts us before most handlers of the app, which may abort and so empty the text.
    wrapMethod(XMLHttpRequest.prototype, "open", (target, method, url) => {
      const [id] = requests.get(target)?.begun ?? [];
      if (id) post(ABORTED, id);
      requests.set(target, { method, url, reported: 0 });
      for (const type of ["readystatechange", "progress", "load", "error", "abort", "timeout"]) {
        target.addEventListener(type, onEvent, true);
      }
    }),
    wrapMethod(XMLHttpRequest.prototype, "send", (target) => {
      const request = requests.get(target);
      if (request) request.begun ??= begin(request.url, request.method);
    }),
  ];
  return () => undo.forEach((restore) => restore());
};
