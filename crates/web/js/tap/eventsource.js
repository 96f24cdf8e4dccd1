// Taps EventSource.

import { ABORTED, CHUNK, CLOSED, FAILED, begin, head, post } from "./hub.js";
import { wrapConstructor, wrapMethod } from "./wrap.js";

/** @import { Realm, Tap } from "./hub.js" */

/** An EventSource has no headers to read. */
const EVENT_STREAM = { status: 200, headers: /* @__PURE__ */ new Map([["content-type", "text/event-stream"]]) };

/** @type {(realm: Realm, source: EventSource) => void} */
const watchSource = (realm, source) => {
  const listenTo = source.addEventListener.bind(source);
  let [id, exchange] = begin(realm, source.url);

  // This is for a connection that the browser has made again, or that was made before consent.
  const announceAgain = () => {
    [id, exchange] = begin(realm, source.url, "GET", true);
    head(id, exchange, EVENT_STREAM);
  };

  /** @type {(event: Event & { data?: string }) => void} */
  const onEvent = ({ type, data }) => {
    if (data != null) {
      // The browser has cut the event out of its stream, and the parser needs it framed.
      const event = `event:${type == "message" ? "" : type}\ndata: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
      if (!post(CHUNK, id, event)) {
        announceAgain();
        post(CHUNK, id, event);
      }
    } else if (type == "open") {
      head(id, exchange, EVENT_STREAM);
    } else if (type == "error") {
      // The end of a stream is an `error` too.
      post(exchange.status ? CLOSED : FAILED, id);
    }
  };
  for (const type of ["open", "message", "error"]) listenTo(type, onEvent, true);
  // Named events reach only listeners of that name, so ours follow the app's.
  wrapMethod(source, "addEventListener", (_, type) => listenTo(type, onEvent, true));
  wrapMethod(source, "close", () => post(ABORTED, id));
};

/** @type {Tap} */
export function tapEventSource(realm) {
  return wrapConstructor(realm, "EventSource", (source) => watchSource(realm, source));
}
