// The entry of the npm package: `import { init } from "firstink"`.

import { install } from "./loader.js";
import { chooseVariant } from "./variant.js";

/** @import { Ink, Options } from "../types/index.js" */

const ignore = () => {};

/**
 * This is what `init` returns on a server, where no person waits and `fetch` must not be wrapped.
 * @type {Ink}
 */
const idle = {
  ready: Promise.resolve(),
  start: () => ({ chunk: ignore, reasoning: ignore, content: ignore, end: ignore }),
  label: ignore,
  variant: chooseVariant,
  consent: ignore,
  flush: async () => {},
  stop: ignore,
};

const load = async () => (await import("./module.js")).connect(() => import("./wasm.js"));

/**
 * @param {Options} [options]
 * @returns {Ink}
 */
export function init(options = {}) {
  const isBrowser = typeof document == "object" || typeof importScripts == "function";
  return isBrowser ? install(options, load) : idle;
}
