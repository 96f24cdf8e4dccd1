// Debug mode: says in the console why a request made no record. Loaded only when it is asked for.

import { MODEL_PATH } from "../../crates/web/js/tap.js";

/** @type {Record<string, string>} */
const REASONS = {
  not_a_stream:
    "its content type is not a stream's, and its path is not a known model path. If it is a model's, add it to `match`",
  not_a_model:
    "its body is in no dialect that the kit knows. If it is a model's, describe it with `dialect`, or add plain text to `match`",
  unknown_path:
    "it failed before it showed a model's stream, and its path is not a known model path. Add it to `match` to count failures",
  body_used:
    "its body could not be read: another tool had used it, or an XMLHttpRequest asked for something other than text",
  superseded: "the app sent another message on the socket before an answer came",
  mid_answer: "it was sent while the socket was carrying an answer",
  sampled_out: "it was not sampled",
  too_many_answers: "too many requests were open at once",
  queue_full: "too much had streamed before the module arrived",
  untapped:
    "it did not pass through the tap. Load firstink before the code that makes it, or add its transport to `transports`",
};

/** @type {Record<string, (subject: any) => string>} */
const NOTICES = {
  dropped: () => "onRecord dropped a record",
  outbox_full: () => "too many records were waiting for the collector, so the oldest was dropped",
  beacon_failed: (reply) => `the collector did not take a beacon (${reply?.status ?? reply})`,
  bad_dialect: ([key]) => `\`dialect\` has a key that means nothing: ${key}`,
};

/** A query string may hold a key or a prompt. */
const withoutQuery = (/** @type {string} */ url) => url.replace(/[?#].*/s, "");

/**
 * @param {string} reason
 * @param {any} subject for a reason in `REASONS`, the request
 */
export function explain(reason, subject) {
  const message =
    NOTICES[reason]?.(subject) ??
    `no record of ${withoutQuery(subject.url) || "an answer by hand"}: ${REASONS[reason]}`;
  console.info(`firstink: ${message}`);
}

/**
 * Reports requests to model paths that the browser made and the tap never saw.
 * @param {(url: string) => boolean} wasSeen
 * @returns {() => void} stops looking
 */
export function findUntapped(wasSeen) {
  const observer = new PerformanceObserver((list) => {
    for (const { name } of list.getEntries()) {
      if (MODEL_PATH.test(withoutQuery(name)) && !wasSeen(name)) explain("untapped", { url: name });
    }
  });
  observer.observe({ type: "resource", buffered: true });
  return () => observer.disconnect();
}
