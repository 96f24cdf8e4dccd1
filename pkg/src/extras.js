// The parts of the kit that are fetched only when an option asks for them.

/** @import { Options } from "../types/index.js" */

/** Debug mode remembers this many URLs, to tell which requests the tap has not seen. */
const MAX_SEEN = 1000;

/**
 * @typedef {object} Extra
 * @property {(reason: string, subject: unknown) => void} explain
 * @property {() => void} stop
 */

export function createExtras() {
  /** @type {Map<string, Promise<Extra | undefined>>} */
  const running = new Map();
  /** @type {string[]} */
  const seen = [];

  /** @type {(name: string, isWanted: unknown, start: () => Promise<Extra>) => void} */
  const toggle = (name, isWanted, start) => {
    if (!isWanted) {
      running.get(name)?.then((extra) => extra?.stop());
      running.delete(name);
    } else if (!running.has(name)) {
      const started = start().catch(() => undefined);
      running.set(name, started);
    }
  };

  /** @type {Extra["explain"]} */
  const explain = (reason, subject) => {
    for (const started of running.values()) started.then((extra) => extra?.explain(reason, subject));
  };

  return {
    explain,
    /** @type {(options: Options) => Options} starts or stops each part, and returns the options for the module */
    configure(options) {
      const wasSeen = (/** @type {string} */ url) => seen.includes(url);
      toggle("debug", options.debug, async () => (await import("./debug.js")).startDebugging(wasSeen));
      toggle("overlay", options.overlay, async () => (await import("./overlay.js")).showOverlay());
      return { ...options, ...(running.size && { explain }) };
    },
    /** @type {(url: string) => void} */
    note(url) {
      if (!running.has("debug")) return;
      seen.push(url);
      if (seen.length > MAX_SEEN) seen.shift();
    },
  };
}
