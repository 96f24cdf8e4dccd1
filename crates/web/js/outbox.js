// Records on their way to the collector: batches, retries and back-off. They are JavaScript objects
// once the app's hook has had them; taking them back through wasm cost 1.5 KB of the kit's budget.

/** @import { Options } from "../../../pkg/types/index.js" */

/** The most records that wait. Beyond it the oldest is dropped. */
const MAX_WAITING = 200;

/** A page may have 64 KiB of keepalive requests in flight, and the app may need some of that. */
const MAX_BATCH_BYTES = 24_000;

/**
 * The pause after each failure in a row. At the last, the batch is dropped, and the collector is
 * left alone for that long: a blocked one must not fill the console.
 */
const BACK_OFF_MS = [1000, 2000, 4000, 15_000, 60_000, 300_000];

/** A collector that hangs counts as failed after this long. */
const TIMEOUT_MS = 15_000;

/**
 * Where beacons go; empty if nowhere. `endpoint` is the collector, or its beacon route.
 * @param {Options} options
 */
function beaconUrl({ endpoint }) {
  try {
    return endpoint ? new URL(endpoint, location.href).href.replace(/(\/v1\/beacon|\/)?(?=\?|$)/, "/v1/beacon") : "";
  } catch {
    return "";
  }
}

export function createOutbox() {
  /** @type {Options & { explain?: (reason: string, subject?: unknown) => void }} */
  let options = {};
  let url = "";
  /**
   * Records as JSON, oldest first.
   * @type {string[]}
   */
  let waiting = [];
  let failures = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let pause;
  /** @type {Promise<void> | undefined} */
  let sending;

  const takeBatch = () => {
    let bytes = 0;
    const overflow = waiting.findIndex((json) => (bytes += new TextEncoder().encode(json).length) > MAX_BATCH_BYTES);
    return waiting.splice(0, overflow < 0 ? Infinity : overflow || 1);
  };

  /**
   * A string goes as `text/plain`, which needs no preflight. Unlike `sendBeacon`, this sends no
   * cookies and tells us the outcome.
   * @type {(batch: string[], keepalive: boolean) => Promise<void>}
   */
  const post = async (batch, keepalive) => {
    const queue = waiting;
    // `AbortSignal.timeout` would keep each request alive until it fires.
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), TIMEOUT_MS);
    const reply = await fetch(url, {
      method: "POST",
      body: `[${batch}]`,
      keepalive,
      credentials: "omit",
      referrerPolicy: "strict-origin",
      signal: controller.signal,
    })
      // Until its reply is read, a request counts against the keepalive quota.
      .then(async (response) => (await response.text(), response))
      .catch((error) => error);
    clearTimeout(timer);
    if (!reply.ok) options.explain?.("beacon_failed", reply);
    if (reply.status < 500 && reply.status != 408 && reply.status != 429) return void (failures = 0);
    const step = Math.min(failures++, BACK_OFF_MS.length - 1);
    // After `clear` this is no longer the queue, so nothing comes back.
    if (step < BACK_OFF_MS.length - 1) queue.unshift(...batch);
    // Up to a quarter more, so that all pages do not return at once.
    pause ??= setTimeout(resume, BACK_OFF_MS[step] * (1 + Math.random() / 4));
  };

  const drain = async () => {
    // Records that are finished together leave together.
    await 0;
    // After a failure, try without keepalive: its quota may be what failed.
    while (waiting.length && !pause) await post(takeBatch(), !failures);
    sending = undefined;
  };

  const resume = () => {
    clearTimeout(pause);
    pause = undefined;
    return (sending ??= drain());
  };

  return {
    /** @type {(more: Options) => string} returns the URL that beacons go to */
    configure: (more) => (url = beaconUrl((options = more))),

    /** @type {(json?: string) => void} nothing stands for a record that the app has dropped */
    add(json) {
      if (!json) return options.explain?.("dropped");
      if (url && waiting.push(json) > MAX_WAITING) {
        waiting.shift();
        options.explain?.("outbox_full");
      }
      if (!pause) sending ??= drain();
    },

    /** The page may be about to go, so nothing waits its turn. */
    async sendAll() {
      await 0;
      while (waiting.length) post(takeBatch(), true);
    },

    /** @type {(done: () => void) => void} */
    flush: (done) => void resume().then(done),

    clear: () => void (waiting = []),
  };
}
