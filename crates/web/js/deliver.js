// Hands a finished record to the app: its hook, its listeners and its DevTools. This is glue
// between JavaScript objects, which is a third of the size here that it would be in wasm.

/** @import { InkRecord, Options } from "../../../pkg/types/index.js" */

/**
 * Only the last answer's entries stay in the page's buffer, which has no limit of its own.
 * @type {(record: InkRecord, startAt: number) => void}
 */
function showInDevTools(record, startAt) {
  for (const mark of /** @type {const} */ (["chunk", "token", "content", "feedback", "paint"])) {
    const [name, ms] = [`firstink:first_${mark}`, record[`first_${mark}_ms`]];
    performance.clearMarks(name);
    if (ms != null) performance.mark(name, { startTime: Math.max(0, startAt + ms) });
  }
  const shown = record.first_paint_ms ?? record.first_content_ms;
  for (const [phase, [from, to]] of Object.entries({
    waiting: [-(record.lead_ms ?? 0), shown ?? record.total_ms],
    thinking: [record.first_reasoning_ms, record.first_content_ms],
    reading: [shown, record.last_paint_ms ?? record.last_token_ms],
  })) {
    const name = `firstink:${phase}`;
    performance.clearMeasures(name);
    if (from != null && to != null)
      performance.measure(name, { start: Math.max(0, startAt + from), end: startAt + to });
  }
}

/**
 * Returns the JSON for the beacon, unless the app has dropped the record.
 * @param {Options} options
 * @param {InkRecord} record
 * @param {number} startAt when the request started, on the page's clock
 * @param {boolean} isFinal otherwise it is a stand-in, sent in case the page never comes back
 * @returns {string | undefined}
 */
export function handOver(options, record, startAt, isFinal) {
  /** @type {any} */
  let verdict;
  try {
    if (isFinal) showInDevTools(record, startAt);
    verdict = options.onRecord?.(record);
  } catch (error) {
    if (options.debug) console.warn("firstink: onRecord failed", error);
  }
  if (verdict === null || verdict === false) return;
  // `records.push(record)` and the like return something too, but nothing with an id.
  const detail = verdict?.id ? verdict : record;
  const json = JSON.stringify(detail);
  if (isFinal) dispatchEvent(new CustomEvent("firstink:record", { detail }));
  return json;
}
