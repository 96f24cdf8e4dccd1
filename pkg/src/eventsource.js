// Taps EventSource. One connection is one answer.

import { ABORTED, CHUNK, CLOSED, FAILED, begin, head, post } from "../../crates/web/js/tap.js";
import { STREAM_HEAD, asEvent, wrapMethod } from "./wrap.js";

/** @import { Transport } from "../types/index.js" */

/** @type {(source: EventSource) => void} */
function watchSource(source) {
  const add = source.addEventListener.bind(source);
  let [id, exchange] = begin(source.url);
  let isOpen = false;

  /** @type {(event: Event & { data?: string }) => void} */
  const onEvent = ({ type, data }) => {
    if (data != null) {
      post(CHUNK, id, asEvent(data, type == "message" ? "" : type));
    } else if (type == "open") {
      isOpen = true;
      head(id, exchange, { ...STREAM_HEAD, status: 200 });
    } else if (type == "error") {
      // The end of a stream is an `error` too. If the browser connects again, that is no new question.
      post(isOpen ? CLOSED : FAILED, id);
      id = 0;
    }
  };
  for (const type of ["open", "message", "error"]) add(type, onEvent, true);
  // Named events reach only listeners of that name, so ours follow the app's.
  wrapMethod(source, "addEventListener", (_, type) => add(type, onEvent, true));
  wrapMethod(source, "close", () => post(ABORTED, id));
}

/** @type {Transport} */
export const eventsource = () => {
  const original = EventSource;
  let isOn = true;
  const tapped = (globalThis.EventSource = new Proxy(original, {
    construct(target, args, newTarget) {
      const source = Reflect.construct(target, args, newTarget);
      if (isOn) watchSource(source);
      return source;
    },
  }));
  return () => {
    isOn = false;
    if (EventSource == tapped) globalThis.EventSource = original;
  };
};
