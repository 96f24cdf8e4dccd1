// Records on their way to the collector: batches, retries and back-off. A record waits here until the
// collector has answered for it. The collector stores an id once, so sending one twice does no harm.

import { outsideZone } from "./tap/hub.js";

/** @import { Options } from "../../../pkg/types/index.js" */

/**
 * @typedef {object} Waiting
 * @property {string} id
 * @property {string} json
 * @property {boolean} [isInFlight]
 * @property {boolean} [wasHandedOver] `sendBeacon` has taken the record, which does not mean that it has arrived
 */

/** The most records that wait. Beyond it the oldest is dropped. */
const MAX_WAITING = 200;

/** A page may have 64 KiB of keepalive requests in flight, and the app may need some of that. */
const MAX_BATCH_BYTES = 24_000;

/** The delay before a retry starts at the first of these, and doubles up to the second. */
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 24_000;

/** Each delay is longer by up to this share, so that all pages do not retry at once. */
const JITTER = 0.25;

/** A collector that hangs counts as failed after this long. */
const TIMEOUT_MS = 15_000;

/** A request with `keepalive` outlives its page. */
const KEEPALIVE = true;

/**
 * Returns the URL that beacons go to, or an empty string if there is none. `endpoint` is the collector, or its beacon
 * route.
 * @param {Options} options
 */
function beaconUrl({ endpoint }) {
  try {
    return endpoint ? new URL(endpoint, location.href).href.replace(/(\/v1\/beacon|\/)?(?=\?|$)/, "/v1/beacon") : "";
  } catch {
    return "";
  }
}

/** @type {(records: Waiting[]) => Waiting[]} */
const firstBatchOf = (records) => {
  let bytes = 0;
  return records.filter(({ json }, index) => {
    bytes += new TextEncoder().encode(json).length;
    return index == 0 || bytes <= MAX_BATCH_BYTES;
  });
};

const bodyOf = (/** @type {Waiting[]} */ batch) => `[${batch.map(({ json }) => json)}]`;

/**
 * Posts a batch. A string goes as `text/plain`, which needs no preflight. Unlike `sendBeacon`, this sends no cookies.
 * @type {(url: string, body: string, keepalive: boolean) => Promise<{ status: number, text: string }>} the
 *   status is 0 if no reply came
 */
const sendBatch = async (url, body, keepalive) => {
  // `AbortSignal.timeout` would keep each request alive until it fires.
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(url, {
      method: "POST",
      body,
      keepalive,
      credentials: "omit",
      referrerPolicy: "strict-origin",
      signal: controller.signal,
    });
    // Until its reply is read, a request counts against the keepalive quota.
    return { status: response.status, text: await response.text() };
  } catch (error) {
    return { status: 0, text: `${error}` };
  } finally {
    clearTimeout(timer);
  }
};

const isWorthRetrying = (/** @type {number} */ status) => status >= 500 || [0, 408, 429].includes(status);

export function createOutbox() {
  /** @type {Options & { explain?: (reason: string, subject?: unknown) => void }} */
  let options = {};
  let url = "";
  /** @type {Waiting[]} */
  let waiting = [];
  let failures = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let retryTimer;
  /** @type {Promise<void> | undefined} */
  let sending;

  const unsent = () => waiting.filter(({ isInFlight }) => !isInFlight);

  /** @type {(batch: Waiting[], keepalive: boolean) => Promise<void>} */
  const attempt = async (batch, keepalive) => {
    for (const record of batch) record.isInFlight = true;
    const reply = await sendBatch(url, bodyOf(batch), keepalive);
    for (const record of batch) record.isInFlight = false;
    if (isWorthRetrying(reply.status)) {
      options.explain?.("beacon_failed", reply);
      const delayMs = Math.min(FIRST_RETRY_MS * 2 ** failures, MAX_RETRY_MS);
      failures++;
      retryTimer ??= setTimeout(resume, delayMs * (1 + Math.random() * JITTER));
    } else {
      options.explain?.("beacon_answered", reply);
      failures = 0;
      waiting = waiting.filter((record) => !batch.includes(record));
    }
  };

  const drain = async () => {
    // Waiting for a microtask puts the records that are finished together into one batch.
    await 0;
    // After a failure, try without keepalive: its quota may be what failed.
    while (!retryTimer && unsent().length) await attempt(firstBatchOf(unsent()), !failures);
    sending = undefined;
  };

  const resume = () => {
    clearTimeout(retryTimer);
    retryTimer = undefined;
    sending ??= outsideZone(drain);
    return sending;
  };

  /**
   * Gives all waiting records to `sendBeacon`. When a tab closes, Firefox cancels some keepalive requests, but no
   * beacons.
   */
  const handOverAll = () => {
    const left = () => waiting.filter(({ wasHandedOver }) => !wasHandedOver);
    for (let batch = firstBatchOf(left()); batch.length; batch = firstBatchOf(left())) {
      if (!navigator.sendBeacon(url, bodyOf(batch))) break;
      for (const record of batch) record.wasHandedOver = true;
    }
    // If the page lives on, an ordinary attempt finds out whether they have arrived.
    retryTimer ??= setTimeout(resume, FIRST_RETRY_MS);
  };

  return {
    /** @type {(more: Options) => string} returns the URL that beacons go to */
    configure(more) {
      options = more;
      url = beaconUrl(options);
      return url;
    },

    /** @type {(id: string, json: string) => void} */
    add(id, json) {
      if (!url) return;
      waiting = [...waiting.filter((record) => record.id != id), { id, json }];
      if (waiting.length > MAX_WAITING) {
        waiting.shift();
        options.explain?.("outbox_full");
      }
      if (!retryTimer) resume();
    },

    /** Sends all batches at once, because the page may be about to close. */
    async sendAll() {
      // The records that were just delivered are added in microtasks.
      await 0;
      if (waiting.length && navigator.userAgent.includes("Firefox/") && "sendBeacon" in navigator) {
        handOverAll();
      } else {
        while (unsent().length) attempt(firstBatchOf(unsent()), KEEPALIVE);
      }
    },

    /** @type {(done: () => void) => void} calls back after one attempt to send all that waits */
    flush(done) {
      resume().then(done);
    },

    clear() {
      waiting = [];
    },
  };
}
