// Hands a finished record to the app: its hook, its listeners and its DevTools.

/** @import { InkRecord, Options } from "../../../pkg/types/index.js" */

/**
 * Adds a record's marks and measures to the Performance panel. They replace those of the answer before, because the
 * page's buffer has no limit of its own.
 * @type {(record: InkRecord, startAt: number) => void}
 */
function showInDevTools(record, startAt) {
  for (const mark of /** @type {const} */ (["chunk", "token", "content", "feedback", "paint"])) {
    const name = `firstink:first_${mark}`;
    const ms = record[`first_${mark}_ms`];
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
 * @typedef {object} Hooks
 * @property {(record: InkRecord) => void} [onFinal] the callback of a Rust front end
 * @property {(reason: string, subject?: unknown) => void} [explain]
 */

/** @typedef {{ add(id: string, json: string): void }} Outbox */

/**
 * Passes a record through the app's `onRecord` hook, and puts the result into the outbox. Returns that result, or
 * nothing if the record was dropped.
 * @type {(options: Options & Hooks, record: InkRecord, outbox: Outbox) => InkRecord | undefined}
 */
const editAndQueue = (options, record, outbox) => {
  /** @type {any} */
  let returned;
  try {
    returned = options.onRecord?.(record);
  } catch (error) {
    options.explain?.("hook_failed", error);
  }
  if (returned === null || returned === false) {
    options.explain?.("dropped");
    return;
  }
  // A hook such as `(record) => records.push(record)` returns a value by accident. Only a value with an id is a
  // record.
  const edited = returned?.id ? returned : record;
  try {
    outbox.add(edited.id, JSON.stringify(edited));
    return edited;
  } catch (error) {
    options.explain?.("hook_failed", error);
  }
};

/**
 * Sends a provisional record, in case the page never comes back. The app's hook runs in a microtask, because it may
 * call the kit. The outbox waits for that microtask.
 * @param {Options & Hooks} options
 * @param {InkRecord} record
 * @param {Outbox} outbox
 */
export function deliverProvisional(options, record, outbox) {
  queueMicrotask(() => editAndQueue(options, record, outbox));
}

/**
 * Sends a record, and tells the page of it.
 * @param {Options & Hooks} options
 * @param {InkRecord} record
 * @param {Outbox} outbox
 * @param {number} startAt when the request started, on the page's clock
 */
export function deliverFinal(options, record, outbox, startAt) {
  queueMicrotask(() => {
    const detail = editAndQueue(options, record, outbox);
    if (!detail) return;
    try {
      if (record.phase != "background") showInDevTools(record, startAt);
    } catch (error) {
      options.explain?.("hook_failed", error);
    }
    options.onFinal?.(detail);
    dispatchEvent(new CustomEvent("firstink:record", { detail }));
  });
}
