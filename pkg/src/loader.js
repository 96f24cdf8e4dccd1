// What must be in place before the module arrives: the tap, and a queue of stamped messages. So the
// app never waits for wasm, and an early request has true network times.

import {
  CHUNK,
  CLOSED,
  CONFIGURE,
  CONTENT,
  FLUSH,
  HEAD,
  OVERFLOW,
  REASONING,
  START,
  STOP,
  hub,
  listen,
} from "../../crates/web/js/tap.js";

/** @import { Listener } from "../../crates/web/js/tap.js" */
/** @import { Ink, Options, UrlPattern } from "../types/index.js" */

/** How many bytes may wait for the module. Each message counts for 100 more than it holds. */
const QUEUE_BYTES = 4e6;

/** @type {(patterns: UrlPattern | UrlPattern[] | undefined, url: string) => boolean} */
const matches = (patterns, url) =>
  [patterns]
    .flat()
    .some(
      (pattern) =>
        pattern &&
        (typeof pattern == "string"
          ? url.includes(pattern)
          : "exec" in pattern
            ? url.search(pattern) >= 0
            : pattern(url)),
    );

const randomHex = (/** @type {number} */ bytes) =>
  crypto.getRandomValues(new Uint8Array(bytes)).reduce((hex, byte) => hex + (256 + byte).toString(16).slice(1), "");

/**
 * Starts the kit, or gives the options to the one that is running.
 * @param {Options} first
 * @param {(configure: (more: Options) => void) => Promise<Listener>} load fetches the module
 * @returns {Ink}
 */
export function install(first, load) {
  if (hub.join) return hub.join(first);

  /** @type {Options} */
  let options = {};
  /** @type {Parameters<Listener>[]} */
  let queue = [];
  let room = QUEUE_BYTES;
  /** @type {Listener | undefined} */
  let module;
  /** @type {Promise<void> | undefined} */
  let loading;
  /** @type {unknown} */
  let isOn;

  /** @type {Listener} */
  const send = (kind, id, at, data) => {
    if (!isOn) return;
    if (kind == START) {
      if (matches(options.ignore, data.url)) return;
      data.matched ||= matches(options.match, data.url);
      // With that header, the kit's own requests would need a preflight.
      if (data.method && matches(options.traceparent, data.url) && !/\.wasm$|\/v1\/beacon/.test(data.url))
        data.traceparent = `00-${randomHex(16)}-${randomHex(8)}-01`;
    }
    if (module) return module(kind, id, at, data);
    if (room > 0) {
      room -= 100 + (data?.byteLength ?? data?.length ?? 0);
      // The app may use its buffer again.
      queue.push(room > 0 ? [kind, id, at, data?.subarray ? new Uint8Array(data) : data] : [OVERFLOW, id, at]);
      return kind != HEAD || data.known || data.matched || data.streams;
    }
  };

  /** Without consent nothing is measured, but the tap stays: a client may capture `fetch` only once. */
  const configure = (/** @type {Options} */ more) => {
    options = { ...options, ...more, labels: { ...options.labels, ...more.labels } };
    if (hub.join != configure) return ink;
    for (const transport of more.transports ?? []) if (!taps.has(transport)) taps.set(transport, transport());
    isOn = options.consent != false;
    if (isOn) {
      send(CONFIGURE, 0, 0, options);
      ink.ready = loading ??= load(configure)
        .then((loaded) => {
          module = loaded;
          // The last options again, in case the queue was too full to take them.
          for (const message of queue.splice(0)) send(...message);
          send(CONFIGURE, 0, 0, options);
        })
        .catch((error) => {
          if (options.debug) console.warn("firstink: the module did not load", error);
          ink.stop();
        });
    } else {
      queue = [];
      room = QUEUE_BYTES;
      module?.(STOP, 0, 0, true);
    }
    return ink;
  };

  /**
   * Each tap, and the function that removes it.
   * @type {Map<unknown, () => void>}
   */
  const taps = new Map([[fetch, listen(send)]]);

  const ink = {
    ready: Promise.resolve(),
    start: (/** @type {Parameters<Ink["start"]>[0]} */ details) => {
      // Looking `performance` up on the window costs Chromium about as much as scanning a chunk.
      const [id, clock] = [++hub.lastId, performance];
      const poster = (/** @type {number} */ kind) => (/** @type {unknown} */ data) =>
        void send(kind, id, clock.now(), data);
      poster(START)({ ...details, url: "", matched: true });
      return { chunk: poster(CHUNK), reasoning: poster(REASONING), content: poster(CONTENT), end: poster(CLOSED) };
    },
    label: (/** @type {Options["labels"]} */ labels) => void configure({ labels }),
    consent: (/** @type {boolean} */ consent) => void configure({ consent: !!consent }),
    flush: async () => {
      await ink.ready;
      // A module that has failed takes no message, and would never call back.
      await new Promise((resolve) => (module && send(FLUSH, 0, 0, resolve)) || resolve(0));
    },
    stop: () => {
      if (hub.join != configure) return;
      hub.join = isOn = undefined;
      queue = [];
      taps.forEach((remove) => remove());
      module?.(STOP, 0, 0);
      module = undefined;
    },
  };

  hub.join = configure;
  return configure(first);
}
