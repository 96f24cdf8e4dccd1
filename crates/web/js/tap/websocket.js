// Taps WebSocket.

import { ABORTED, CHUNK, CLOSED, FAILED, MAYBE, SENT, SHARED, begin, post } from "./hub.js";
import { undoAll, wrapConstructor, wrapMethod } from "./wrap.js";

/** @import { Tap } from "./hub.js" */

/** @type {Tap} */
export function tapWebSocket(realm) {
  const { prototype } = realm.WebSocket;
  /** @type {WeakMap<WebSocket, number>} */
  const ids = new WeakMap();

  const announce = (/** @type {WebSocket} */ socket) => {
    const [id] = begin(realm, socket.url, "SOCKET", SHARED);
    ids.set(socket, id);
    socket.addEventListener("message", onMessage, true);
    socket.addEventListener("close", onClose, true);
    return id;
  };

  /**
   * Posts a message about a socket. No listener knows a socket that was opened before the tap or before consent, so
   * if the message is not wanted, the socket is announced and the message is posted again.
   * @type {(socket: WebSocket, kind: number, data: unknown, at?: number) => unknown}
   */
  const report = (socket, kind, data, at) =>
    post(kind, ids.get(socket) ?? 0, data, at) || post(kind, announce(socket), data, at);

  /** @this {WebSocket} */
  async function onMessage(/** @type {MessageEvent} */ { data }) {
    const at = performance.now();
    const isBlob = data.arrayBuffer;
    // An empty message asks whether a blob is worth reading.
    const wanted = report(this, CHUNK, isBlob ? "" : data, at);
    if (isBlob && wanted && wanted != MAYBE) report(this, CHUNK, await data.arrayBuffer(), at);
  }

  /** @this {WebSocket} */
  function onClose(/** @type {CloseEvent} */ { wasClean }) {
    post(wasClean ? CLOSED : FAILED, ids.get(this) ?? 0);
  }

  return undoAll(
    wrapConstructor(realm, "WebSocket", announce),
    wrapMethod(prototype, "send", (socket, data) => {
      if (socket.readyState == socket.OPEN) report(socket, SENT, data);
    }),
    wrapMethod(prototype, "close", (socket) => post(ABORTED, ids.get(socket) ?? 0)),
  );
}
