// What the app keeps for as long as its tab is open: across its pages, a reload, and Back.

const KEY = "firstink.tab";

/** @type {Record<string, string>} */
const texts = stored();

/** An address that was typed or followed starts afresh. */
function stored() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  try {
    return arrival?.type == "navigate" ? {} : JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  } catch {
    return {};
  }
}

/** @type {(name: string) => string | undefined} */
export function keptText(name) {
  return texts[name];
}

/** @type {(name: string, text: string) => void} */
export function keepText(name, text) {
  texts[name] = text;
  try {
    sessionStorage.setItem(KEY, JSON.stringify(texts));
  } catch {
    // Storage is full or forbidden. The text still lasts until a reload.
  }
}
