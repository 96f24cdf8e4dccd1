// Taps EventSource.

import { ABORTED, CHUNK, CLOSED, FAILED, SHARED, begin, head, post } from "./hub.js";
import { wrapConstructor, wrapMethod } from "./wrap.js";

/** @import { Realm, Tap } from "./hub.js" */

/** An EventSource has no headers to read. */
const EVENT_STREAM = { status: 200, headers: /* @__PURE__ */ new Map([["content-type", "text/event-stream"]]) };

/** @type {(realm: Realm, source: EventSource) => void} */
const watchSource = (realm, source) => {
  const listenTo = source.addEventListener.bind(source);
  let [id, exchange] = begin(realm, source.url);

  // Nobody knows a connection that the browser has reopened, or that was opened before consent, so it is announced
  // again.
  const announceAgain = () => {
    [id, exchange] = begin(realm, source.url, "GET", SHARED);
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
  // A named event reaches only the listeners for that name, so the tap listens for each name that the app does.
  wrapMethod(source, "addEventListener", (_, type) => listenTo(type, onEvent, true));
  wrapMethod(source, "close", () => post(ABORTED, id));
};

/** @type {Tap} */
export function tapEventSource(realm) {
  return wrapConstructor(realm, "EventSource", (source) => watchSource(realm, source));
}
