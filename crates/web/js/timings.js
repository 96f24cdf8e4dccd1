// What the browser itself has timed: responses, and scripts that held up a frame.

/** @import { Exchange } from "./tap/hub.js" */

/** @typedef {{ sourceURL: string, sourceFunctionName: string, invokerType: string }} Script */

const LONG_FRAME = "long-animation-frame";

/**
 * The scripts in a stack, the innermost first. Only Chromium names slow scripts, so this reads its format.
 * @type {(error?: Error) => string[]}
 */
const scriptsIn = (error) => `${error?.stack}`.match(/\w+:\/\/\S+?(?=:\d+:\d+\)?$)/gm) ?? [];

/**
 * A script's file and function, as in `chat.js:render`.
 * @param {Script} script
 * @param {Exchange} exchange the request of the answer that the script has held up
 */
export function nameOfScript({ sourceURL, sourceFunctionName, invokerType }, { caller }) {
  // The browser puts what follows an `await` down to the script that made the promise, which may be the tap.
  const [tapUrl, appUrl] = scriptsIn(caller);
  const isAfterTap = invokerType == "resolve-promise" && sourceURL == tapUrl && appUrl;
  const url = isAfterTap ? appUrl : sourceURL;
  const file = /([^/]+\.[cm]?[jt]sx?)$/.exec(url.replace(/[?#].*/s, ""))?.[1];
  // An inline script has the page's address, which may hold a person's text.
  const source = file ?? (url && "(inline)");
  return [source, !isAfterTap && sourceFunctionName].filter(Boolean).join(":");
}

/**
 * Observes the timings of responses and of long frames. The page's own buffer of resource entries may be full, so it
 * is not read.
 * @param {(timing: { url?: string, script?: Script, startAt: number, ms: number }) => void} report gets
 *   the time to a response's first byte with its `url`, or the running time of a `script`
 */
export function observeTimings(report) {
  const observer = new PerformanceObserver((list) => {
    for (const { name, startTime, responseStart, scripts } of /** @type {any[]} */ (list.getEntries())) {
      // Zero means that the browser hides it: another origin, without Timing-Allow-Origin.
      if (responseStart) report({ url: name, startAt: startTime, ms: responseStart - startTime });
      for (const script of scripts ?? []) report({ script, startAt: script.startTime, ms: script.duration });
    }
  });
  observer.observe({ type: "resource" });
  if (PerformanceObserver.supportedEntryTypes.includes(LONG_FRAME)) observer.observe({ type: LONG_FRAME });
  return observer;
}
