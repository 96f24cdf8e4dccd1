// The loader holds what must be in place before the module arrives: the tap, and a queue of stamped messages. So the
// app never waits for wasm, and an early request has true network times.

import {
  CHUNK,
  CLOSED,
  CONFIGURE,
  CONTENT,
  FLUSH,
  HEAD,
  MAYBE,
  OVERFLOW,
  REASONING,
  START,
  STOP,
  hub,
  nextId,
} from "../../crates/web/js/tap/hub.js";
import { listen, unlisten } from "../../crates/web/js/tap/index.js";
import { bucketOf, chooseVariant } from "./variant.js";

/** @import { Listener } from "../../crates/web/js/tap/hub.js" */
/** @import { Ink, Options, UrlPattern } from "../types/index.js" */

/** How many bytes may wait for the module. */
const QUEUE_BYTES = 4e6;

/** Each message in the queue counts for this many bytes more than it holds. */
const MESSAGE_OVERHEAD_BYTES = 100;

/** As the data of STOP, this tells the module to drop what it has not sent. */
const DISCARD = true;

/** @type {(pattern: UrlPattern, url: string) => boolean} */
const matchesOne = (pattern, url) => {
  if (typeof pattern == "string") return url.includes(pattern);
  return "exec" in pattern ? url.search(pattern) >= 0 : pattern(url);
};

/** @type {(patterns: UrlPattern | UrlPattern[] | undefined, url: string) => boolean} */
const matches = (patterns, url) => [patterns].flat().some((pattern) => pattern && matchesOne(pattern, url));

/** Where consent is stated, anything but a clear yes means no. */
const isYes = (/** @type {unknown} */ consent) => /^\s*(true|yes|1|granted|on)\s*$/i.test(`${consent}`);

/** Adding 256 and dropping the first digit pads each byte to two digits. */
const randomHex = (/** @type {number} */ bytes) =>
  crypto.getRandomValues(new Uint8Array(bytes)).reduce((hex, byte) => hex + (256 + byte).toString(16).slice(1), "");

/**
 * Starts the kit, or gives the options to the one that is running.
 * @param {Options} first
 * @param {() => Promise<Listener>} load fetches the module
 * @returns {Ink}
 */
export function install(first, load) {
  if (hub.join) return hub.join(first);

  /** @type {Options} */
  let options = {};
  /** @type {Parameters<Listener>[]} */
  let queue = [];
  let freeBytes = QUEUE_BYTES;
  /** @type {Listener | undefined} */
  let module;
  /** @type {Promise<void> | undefined} */
  let loading;
  let isOn = false;

  /**
   * The ids of the connections that have been announced. Others are announced again at their next
   * message. The module keeps its own list.
   * @type {Set<number>}
   */
  const announced = new Set();

  /** @type {Listener} */
  const enqueue = (kind, id, at, data) => {
    if (kind == START) announced.add(id);
    if (freeBytes <= 0 || (id && !announced.has(id))) return false;
    freeBytes -= MESSAGE_OVERHEAD_BYTES + (data?.byteLength ?? data?.length ?? 0);
    // Bytes are copied, because the app may use its buffer again.
    queue.push(freeBytes > 0 ? [kind, id, at, data?.subarray ? new Uint8Array(data) : data] : [OVERFLOW, id, at]);
    // The reply stands in for the module's. An id is truthy, and so asks for more of its connection.
    if (kind != HEAD) return id;
    return data.known || data.matched || (data.streams && MAYBE);
  };

  /** @type {Listener} */
  const send = (kind, id, at, data) => {
    if (!isOn) return false;
    if (kind == START) {
      data.ignored = matches(options.ignore, data.url);
      data.matched ||= matches(options.match, data.url);
      if (data.method && !data.ignored && matches(options.traceparent, data.url)) {
        // A pattern that fits the URL's folder too, such as "/api/", names more than the model's endpoint.
        const folder = data.url.replace(/[^/]*\/?(\?.*)?$/, "");
        data.traced = data.known || data.matched || (data.method == "POST" && !matches(options.traceparent, folder));
        // The module knows of further model routes, and of the turn's sampling. It corrects the header.
        if (data.traced || module) {
          const sampledFlag = +(Math.random() < (options.traceRate ?? 1));
          data.traceparent = `00-${randomHex(16)}-${randomHex(8)}-0${sampledFlag}`;
        }
      }
    }
    if (kind == HEAD && data.ignored) return false;
    return (module ?? enqueue)(kind, id, at, data);
  };

  const loadModule = async () => {
    try {
      module = await load();
      for (const message of queue.splice(0)) {
        if (isOn) module(...message);
      }
      announced.clear();
      // The latest options are sent again, in case the queue was too full to take them.
      send(CONFIGURE, 0, 0, options);
    } catch (error) {
      if (options.debug) console.warn("firstink: the module did not load", error);
      ink.stop();
    }
  };

  /** Without consent nothing is measured, but the tap stays: a client may capture `fetch` only once. */
  const configure = (/** @type {Options} */ more) => {
    options = { ...options, ...more, labels: { ...options.labels, ...more.labels } };
    // A kit that has been stopped stays stopped.
    if (hub.join != configure) return ink;
    listen(send, options.transports);
    isOn = options.consent === undefined || isYes(options.consent);
    if (isOn) {
      send(CONFIGURE, 0, 0, options);
      loading ??= loadModule();
      ink.ready = loading;
    } else {
      if (options.debug) console.info("firstink: nothing is measured without consent");
      queue = [];
      freeBytes = QUEUE_BYTES;
      announced.clear();
      module?.(STOP, 0, 0, DISCARD);
    }
    return ink;
  };

  const ink = {
    ready: Promise.resolve(),
    start: (/** @type {Parameters<Ink["start"]>[0]} */ details) => {
      // Looking `performance` up on the window costs Chromium about as much as scanning a chunk.
      const clock = performance;
      const id = nextId();
      const reporterOf = (/** @type {number} */ kind) => (/** @type {unknown} */ data) =>
        void send(kind, id, clock.now(), data);
      reporterOf(START)({ ...details, url: "", matched: true });
      return {
        chunk: reporterOf(CHUNK),
        reasoning: reporterOf(REASONING),
        content: reporterOf(CONTENT),
        end: reporterOf(CLOSED),
      };
    },
    label: (/** @type {Options["labels"]} */ labels) => void configure({ labels }),
    /** @type {Ink["variant"]} */
    variant: (names, options) => {
      const variant = chooseVariant(names, options);
      configure({ labels: { variant, unit_bucket: bucketOf(options?.unit) } });
      return variant;
    },
    consent: (/** @type {boolean} */ consent) => void configure({ consent: isYes(consent) }),
    flush: async () => {
      await ink.ready;
      // A module that has failed takes no message, and would never call back.
      await new Promise((resolve) => {
        const isTaken = module && send(FLUSH, 0, 0, resolve);
        if (!isTaken) resolve(0);
      });
    },
    stop: () => {
      if (hub.join != configure) return;
      hub.join = undefined;
      isOn = false;
      queue = [];
      unlisten(send);
      module?.(STOP, 0, 0);
      module = undefined;
    },
  };

  hub.join = configure;
  return configure(first);
}
