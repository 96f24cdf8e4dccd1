// What the browser itself has timed: responses, and scripts that held up a frame.

const LONG_FRAME = "long-animation-frame";

/**
 * A script's file and function, as in `chat.js:render`. An inline script has the page's address,
 * which may hold a person's text.
 * @type {(script: { sourceURL: string, sourceFunctionName: string }) => string}
 */
const nameOfScript = ({ sourceURL, sourceFunctionName }) => {
  const file = /([^/]+\.[cm]?[jt]sx?)$/.exec(sourceURL.replace(/[?#].*/s, ""))?.[1];
  return [file ?? (sourceURL && "(inline)"), sourceFunctionName].filter(Boolean).join(":");
};

/**
 * The page's own buffer of resource entries may be full, so they are observed.
 * @param {(timing: { url?: string, script?: string, startAt: number, ms: number }) => void} report gets
 *   the time to a response's first byte with its `url`, or the running time of a `script`
 */
export function observeTimings(report) {
  const observer = new PerformanceObserver((list) => {
    for (const { name, startTime, responseStart, scripts } of /** @type {any[]} */ (list.getEntries())) {
      // Zero means that the browser hides it: another origin, without Timing-Allow-Origin.
      if (responseStart) report({ url: name, startAt: startTime, ms: responseStart - startTime });
      for (const script of scripts ?? []) {
        report({ script: nameOfScript(script), startAt: script.startTime, ms: script.duration });
      }
    }
  });
  observer.observe({ type: "resource" });
  if (PerformanceObserver.supportedEntryTypes.includes(LONG_FRAME)) observer.observe({ type: LONG_FRAME });
  return observer;
}
