// The parts of the kit that are fetched only when an option asks for them.

/** @import { Options } from "../types/index.js" */

/** Debug mode remembers this many URLs, to tell which requests the tap has not seen. */
const MAX_SEEN = 1000;

export function createExtras() {
  /**
   * What is running, each with the function that ends it.
   * @type {Map<string, Promise<(() => void) | void>>}
   */
  const running = new Map();
  /** @type {string[]} */
  const seen = [];

  /** @type {(name: string, isWanted: unknown, start: () => Promise<() => void>) => void} */
  const toggle = (name, isWanted, start) => {
    if (isWanted) {
      if (!running.has(name))
        running.set(
          name,
          start().catch(() => {}),
        );
    } else {
      running.get(name)?.then((end) => end?.());
      running.delete(name);
    }
  };

  /** @type {(reason: string, subject: unknown) => void} */
  const explain = (reason, subject) =>
    void import("./debug.js").then(
      (debug) => debug.explain(reason, subject),
      () => {},
    );

  return {
    /** @type {(options: Options) => Options} returns them as the module needs them */
    configure(options) {
      const wasSeen = (/** @type {string} */ url) => seen.includes(url);
      toggle("debug", options.debug, async () => (await import("./debug.js")).findUntapped(wasSeen));
      toggle("overlay", options.overlay, async () => (await import("./overlay.js")).showOverlay());
      return { ...options, ...(options.debug && { explain }) };
    },
    /** @type {(url: string) => void} */
    note(url) {
      if (running.has("debug") && seen.push(url) > MAX_SEEN) seen.shift();
    },
  };
}
