// Taps WebSocket. Each message that the app sends may be a question, and what follows its answer.
// Wrapping `send` also reaches sockets that were opened before this file arrived.

import { ABORTED, CHUNK, CLOSED, FAILED, begin, head, hub, post } from "../../crates/web/js/tap.js";
import { STREAM_HEAD, asEvent, wrapMethod } from "./wrap.js";

/** @import { Transport } from "../types/index.js" */

/** A keep-alive must not start the clock again while the person waits. */
const KEEP_ALIVE = /^(\d*|.{0,24}\b(ping|pong|heartbeat|keep-?alive)\b.{0,48})$/is;

/** @type {Transport} */
export const websocket = () => {
  /**
   * For each socket: its number, and the questions that the module still follows.
   * @type {WeakMap<WebSocket, { socket: number, ids: Set<number> }>}
   */
  const sockets = new WeakMap();

  /** @type {(target: WebSocket, kind: number, data?: string) => void} */
  const tell = (target, kind, data) => {
    const ids = sockets.get(target)?.ids;
    ids?.forEach((id) => post(kind, id, data) || ids.delete(id));
  };

  /** @type {(target: WebSocket) => { socket: number, ids: Set<number> }} */
  const watch = (target) => {
    const state = { socket: ++hub.lastId, ids: new Set() };
    sockets.set(target, state);
    target.addEventListener(
      "message",
      ({ data }) => {
        if (!state.ids.size || data instanceof Blob) return;
        tell(target, CHUNK, asEvent(typeof data == "string" ? data : new TextDecoder().decode(data)));
      },
      true,
    );
    target.addEventListener("close", ({ wasClean }) => tell(target, wasClean ? CLOSED : FAILED), true);
    return state;
  };

  const undo = [
    wrapMethod(WebSocket.prototype, "send", (target, data) => {
      if (target.readyState != WebSocket.OPEN || (typeof data == "string" && KEEP_ALIVE.test(data))) return;
      const { socket, ids } = sockets.get(target) ?? watch(target);
      // An empty read tells which of the earlier questions are over.
      tell(target, CHUNK, "");
      const [id, exchange] = begin(target.url, "SEND", { socket });
      if (head(id, exchange, STREAM_HEAD)) ids.add(id);
    }),
    wrapMethod(WebSocket.prototype, "close", (target) => tell(target, ABORTED)),
  ];
  return () => undo.forEach((restore) => restore());
};
