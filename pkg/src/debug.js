// Debug mode: says in the console why a turn or a request made no record. Loaded only when it is asked for.

import { MODEL_PATH } from "../../crates/web/js/tap/hub.js";
import { describeReason, withoutQuery } from "./reasons.js";

/** @type {(reason: string, subject: unknown) => void} */
function explain(reason, subject) {
  const message = describeReason(reason, subject);
  if (message) console.info(`firstink: ${message}`);
}

/**
 * Also reports requests to model paths that the browser made and the tap never saw.
 * @param {(url: string) => boolean} wasSeen
 * @returns {import("./extras.js").Extra}
 */
export function startDebugging(wasSeen) {
  const observer = new PerformanceObserver((list) => {
    for (const { name } of list.getEntries()) {
      if (MODEL_PATH.test(withoutQuery(name)) && !wasSeen(name)) explain("untapped", { url: name });
    }
  });
  observer.observe({ type: "resource", buffered: true });
  return { explain, stop: () => observer.disconnect() };
}
