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
 * Runs the app's code in a microtask, because that code may call the kit. The outbox waits for it.
 * @param {Options & { onFinal?: (json: string) => void }} options `onFinal` is a Rust front end's
 * @param {InkRecord} record
 * @param {number} startAt when the request started, on the page's clock
 * @param {boolean} isFinal otherwise it is a stand-in, sent in case the page never comes back
 * @param {{ add(json?: string): void }} outbox
 */
export function handOver(options, record, startAt, isFinal, outbox) {
  /** @type {(work: () => unknown) => any} */
  const attempt = (work) => {
    try {
      return work();
    } catch (error) {
      if (options.debug) console.warn("firstink:", error);
    }
  };
  queueMicrotask(() => {
    const verdict = attempt(() => options.onRecord?.(record));
    // `records.push(record)` and the like return something too, but nothing with an id.
    const detail = verdict?.id ? verdict : record;
    const json = verdict === null || verdict === false ? undefined : attempt(() => JSON.stringify(detail));
    outbox.add(json);
    if (json && isFinal) {
      attempt(() => showInDevTools(record, startAt));
      options.onFinal?.(json);
      dispatchEvent(new CustomEvent("firstink:record", { detail }));
    }
  });
}
