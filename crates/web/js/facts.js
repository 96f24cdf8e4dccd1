// Gathers what the app, the browser and a response's headers say, as fields of the record. These
// are JavaScript objects of any shape; `src/facts.rs` takes the result and holds it to the limits.

/** @import { Exchange } from "./tap.js" */
/** @import { Options } from "../../../pkg/types/index.js" */

/** @typedef {[field: string, value: string | number, tag?: string]} Fact */

const LABEL =
  /^(model|route|surface|tenant|channel|variant|release|region|node|page|(turn|request|trace)_id|experiment|phase)$/;
const NUMERIC_LABEL =
  /^(step|reasoning_budget|concurrency|predicted_ms|(target|input|cached|output|reasoning)_tokens)$/;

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

/**
 * `turn_id` may also be spelled `turnId`, which is what `data-turn-id` becomes.
 * @param {unknown} labels
 * @returns {Fact[]}
 */
export function labelFacts(labels) {
  return entriesOf(labels).flatMap(
    /** @returns {Fact[]} */
    ([key, value]) => {
      const name = key.replace(/[A-Z]/g, "_$&").toLowerCase();
      if (name == "tags")
        return entriesOf(value).flatMap(([tag, text]) => (typeof text == "object" ? [] : [[name, `${text}`, tag]]));
      if (typeof value == "object") return [];
      return LABEL.test(name) ? [[name, `${value}`]] : NUMERIC_LABEL.test(name) ? [[name, parseFloat(value)]] : [];
    },
  );
}

/**
 * @param {Options} options
 * @returns {Fact[]} each thing that `dialect` describes, with one of its places
 */
export function dialectFacts({ dialect }) {
  return entriesOf(dialect).flatMap(([what, places]) =>
    [places].flat().map((place) => /** @type {Fact} */ ([what, `${place}`])),
  );
}

/**
 * @param {Exchange & { recordId?: string }} exchange
 * @returns {Fact[]}
 */
export function exchangeFacts(exchange) {
  const { headers, traceparent } = exchange;
  /** @type {Navigator & { connection?: { effectiveType?: string } }} */
  const { userAgent, maxTouchPoints, connection } = navigator;
  // `crypto.randomUUID` would need a secure context. The id is kept on the exchange, so that two
  // kits on one page make one stored record.
  exchange.recordId ??= crypto
    .getRandomValues(new Uint32Array(3))
    .reduce((id, word) => id + word.toString(16).padStart(8, "0"), "");
  const has = (/** @type {string} */ sign) => userAgent.includes(sign);
  // Each browser also names those after it. All browsers on iOS are WebKit, whatever their name.
  const family = has("Firefox/")
    ? "firefox"
    : has("Edg/")
      ? "edge"
      : has("Chrome/")
        ? "chrome"
        : has("WebKit/")
          ? "safari"
          : "other";
  // An iPad says that it is a Mac; no Mac has a touch screen.
  const isTablet = has("iPad") || (has("Macintosh") && maxTouchPoints > 1) || (has("Android") && !has("Mobi"));
  const requestId = ID_HEADERS.split(" ").reduce((id, name) => id || (headers?.get(name) ?? ""), "");
  return [
    ["id", exchange.recordId],
    ["browser", family],
    ["device", isTablet ? "tablet" : has("Mobi") ? "phone" : "desktop"],
    ["connection", connection?.effectiveType ?? ""],
    ["request_id", requestId],
    ["trace_id", traceparent?.slice(3, 35) ?? ""],
  ];
}

/**
 * A URL's path; empty for `blob:` and `data:`, whose path is their content.
 * @param {string | Location} url
 */
export function pathOf(url) {
  return /^(?:http|ws|file)s?:\/\/[^/]*([^?#]*)/.exec(`${url}`)?.[1] ?? "";
}

/**
 * A turn's id, from the random number that decided whether it is sampled.
 * @param {number} draw
 */
export function turnName(draw) {
  return draw.toString(16).slice(2);
}
