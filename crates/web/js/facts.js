// Gathers what the app, the browser and a response's headers say, as fields of the record. These
// are JavaScript objects of any shape; `src/facts.rs` takes the result and holds it to the limits.

/** @import { Exchange } from "./tap/hub.js" */
/** @import { Options } from "../../../pkg/types/index.js" */

/** @typedef {{ name: string, value: string, tag?: string }} Fact */

/** Where providers and proxies put a request's id, the most common first. */
const ID_HEADERS =
  "x-request-id request-id apim-request-id x-amzn-requestid mistral-correlation-id x-generation-id x-ds-trace-id x-debug-trace-id x-litellm-call-id inference-id";

/**
 * An option that takes an object also takes it as JSON, which is all that an attribute can hold.
 * @type {(option: any) => [string, any][]}
 */
const entriesOf = (option) => {
  try {
    return Object.entries(typeof option == "string" ? JSON.parse(option) : (option ?? {})).filter(
      ([, value]) => value != null,
    );
  } catch {
    return [];
  }
};

/** @type {(entry: [string, any]) => Fact[]} */
const factsOfLabel = ([key, value]) => {
  // `turn_id` may also be spelled `turnId`, which is what `data-turn-id` becomes.
  const name = key.replace(/[A-Z]/g, "_$&").toLowerCase();
  if (name == "tags") {
    const tags = entriesOf(value).filter(([, text]) => typeof text != "object");
    return tags.map(([tag, text]) => ({ name, value: `${text}`, tag }));
  }
  return typeof value == "object" ? [] : [{ name, value: `${value}` }];
};

/**
 * Any name is passed on. `src/facts.rs` knows which fields an app may set.
 * @param {unknown} labels
 * @returns {Fact[]}
 */
export function labelFacts(labels) {
  return entriesOf(labels).flatMap(factsOfLabel);
}

/**
 * @param {Options} options
 * @returns {Fact[]} each thing that `dialect` describes, with one of its places
 */
export function dialectFacts({ dialect }) {
  return entriesOf(dialect).flatMap(([name, places]) => [places].flat().map((place) => ({ name, value: `${place}` })));
}

/** `crypto.randomUUID` would need a secure context. */
const randomId = () =>
  crypto.getRandomValues(new Uint32Array(3)).reduce((id, word) => id + word.toString(16).padStart(8, "0"), "");

/**
 * The id of a request's record. It is kept on the exchange, so that two kits on one page make one
 * stored record.
 * @param {{ recordId?: string }} exchange
 */
export function recordIdOf(exchange) {
  return (exchange.recordId ??= randomId());
}

const VISIT_ID = randomId();

/** Each browser also names those after it. All browsers on iOS are WebKit, whatever their name. */
const BROWSERS = { "Firefox/": "firefox", "Edg/": "edge", "Chrome/": "chrome", "WebKit/": "safari" };

/** @returns {Fact[]} */
export function visitFacts() {
  /** @type {Navigator & { connection?: { effectiveType?: string } }} */
  const { userAgent, maxTouchPoints, connection } = navigator;
  const has = (/** @type {string} */ sign) => userAgent.includes(sign);
  const [, browser] = Object.entries(BROWSERS).find(([sign]) => has(sign)) ?? [];
  // An iPad says that it is a Mac; no Mac has a touch screen.
  const isTablet = has("iPad") || (has("Macintosh") && maxTouchPoints > 1) || (has("Android") && !has("Mobi"));
  return [
    { name: "visit_id", value: VISIT_ID },
    { name: "browser", value: browser ?? "other" },
    { name: "device", value: isTablet ? "tablet" : has("Mobi") ? "phone" : "desktop" },
    { name: "connection", value: connection?.effectiveType ?? "" },
  ];
}

/**
 * @param {Exchange} exchange
 * @returns {Fact[]}
 */
export function exchangeFacts(exchange) {
  const ids = ID_HEADERS.split(" ").map((name) => headerOf(exchange, name));
  return [{ name: "request_id", value: ids.find(Boolean) ?? "" }];
}

/**
 * The `traceparent` that a request went out with, whoever added it.
 * @param {Exchange} exchange
 */
export function sentTraceparent({ sent, traced, traceparent }) {
  // A loader that says neither has left the header that was sent in `traceparent`.
  if (!sent) return traced == null ? (traceparent ?? "") : "";
  try {
    return new Headers(sent).get("traceparent") ?? "";
  } catch {
    // The browser has refused these headers too.
    return "";
  }
}

/**
 * A response's header, or nothing.
 * @param {Exchange} exchange
 * @param {string} name
 */
export function headerOf({ headers }, name) {
  return headers?.get(name) ?? "";
}

/**
 * A URL's path; empty for `blob:` and `data:`, whose path is their content.
 * @param {string} url
 */
export function pathOf(url) {
  return /^(?:http|ws|file)s?:\/\/[^/]*([^?#]*)/.exec(url)?.[1] ?? "";
}

/**
 * A turn's id, from the random number that decided whether it is sampled.
 * @param {number} draw
 */
export function turnName(draw) {
  return draw.toString(16).slice(2);
}
