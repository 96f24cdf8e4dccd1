// Taps fetch.

import { watchBody } from "./body.js";
import { ABORTED, CLOSED, FAILED, MAYBE, SKIPPED, TIMED_OUT, begin, head, hub, post } from "./hub.js";

/** @import { Exchange, Tap } from "./hub.js" */

const TRACEPARENT = "traceparent";

/** @type {(signal: AbortSignal | null | undefined) => number} */
const kindOfFailure = (signal) => {
  if (!signal?.aborted) return FAILED;
  return signal.reason?.name == "TimeoutError" ? TIMED_OUT : ABORTED;
};

/** @type {Tap} */
export function tapFetch(realm) {
  const original = realm.fetch;

  /** @type {(this: unknown, ...args: Parameters<typeof fetch>) => Promise<Response>} */
  function tapped(...args) {
    const [input, init] = /** @type {[Request, RequestInit?]} */ (args);
    let id = 0;
    let exchange = /** @type {Exchange} */ ({});
    try {
      if (hub.listeners.size) [id, exchange] = begin(realm, input.url ?? input, init?.method ?? input.method);
      // A Request as `init` cannot be copied.
      if (exchange.traceparent && !(init instanceof realm.Request)) {
        const headers = new Headers(init?.headers ?? input.headers);
        if (!headers.has(TRACEPARENT)) headers.set(TRACEPARENT, exchange.traceparent);
        args[1] = { ...init, headers };
      }
    } catch {
      // Bad arguments get the browser's own error.
    }
    const pending = original.apply(this, args);
    if (!id) return pending;
    exchange.caller = new Error();
    // Another SDK may have added a header on the way.
    exchange.sent = args[1]?.headers ?? input.headers ?? {};
    const fail = () => void post(kindOfFailure(init?.signal ?? input.signal), id);
    return pending.then(
      (response) => {
        try {
          const wanted = head(id, exchange, response);
          if (response.status == 204) post(CLOSED, id);
          else if (wanted) watchBody(id, exchange, response, wanted != MAYBE, fail);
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
  }

  realm.fetch = Object.assign(tapped, original);
  // If another tool has wrapped ours since, ours stays in its chain. It passes everything through
  // while nobody listens.
  return () => {
    if (realm.fetch != tapped) return false;
    realm.fetch = original;
  };
}
