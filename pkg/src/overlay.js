// The last answer's timeline, in a corner of the page. Loaded only when it is asked for. It lives
// in a closed shadow root, so neither the page's styles nor the kit's own observers reach into it.

import { describeReason, isOfARequest } from "./reasons.js";

/** @import { InkRecord } from "../types/index.js" */

const STYLES = `
  :host { all: initial; position: fixed; z-index: 2147483647; inset: 12px 12px auto auto; }
  section { width: min(300px, 80vw); padding: 12px 14px; border-radius: 12px; background: #1b2029; color: #a2a9b8;
    font: 12px/1.6 system-ui, sans-serif; font-variant-numeric: tabular-nums; box-shadow: 0 4px 20px #0005; }
  p { display: flex; justify-content: space-between; margin: 0; }
  b { color: #e9eaee; font-weight: 600; }
  header { margin-bottom: 6px; }
  header b { font-size: 20px; }
  button { float: right; border: 0; background: none; color: inherit; font: 18px/1 system-ui; cursor: pointer; }
  div { position: relative; height: 16px; margin-bottom: 4px; overflow: hidden; border-radius: 4px; background: #262c38; }
  i { position: absolute; inset-block: 0; min-width: 1px; }
  aside { color: #f3c889; overflow-wrap: anywhere; }
  aside::first-letter { text-transform: uppercase; }
  p + aside { margin-top: 8px; padding-top: 8px; border-top: 1px solid #343b4a; }
  .waiting { background: #e9a23b; }
  .thinking { background: #a08cf0; }
  .reading { background: #2fb8a8; }
`;

/** @type {(name: string, ...children: (Node | string)[]) => HTMLElement} */
function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

/** @type {(ms: number | undefined) => string} */
const duration = (ms) => (ms == null ? "–" : ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);

/**
 * Renders a record. The times that it shows count from the click.
 * @type {(record: InkRecord) => HTMLElement[]}
 */
function describe(record) {
  const lead = record.lead_ms ?? 0;
  const sinceClick = (/** @type {number | undefined} */ ms) => (ms == null ? ms : lead + ms);
  const end = Math.max(record.total_ms ?? 0, record.last_paint_ms ?? 0);
  const reading = record.first_paint_ms ?? record.first_content_ms ?? end;
  const thinking = Math.min(record.first_reasoning_ms ?? reading, reading);

  /** @type {(className: string, from: number, to: number) => HTMLElement} */
  const bar = (className, from, to) => {
    const made = Object.assign(element("i"), { className });
    Object.assign(made.style, {
      left: `${(100 * (lead + from)) / (lead + end)}%`,
      width: `${(100 * (to - from)) / (lead + end)}%`,
    });
    return made;
  };
  let at = 0;
  // Each read has its gap after the read before, and its own span.
  const reads = (record.rhythm ?? []).map(([gap, , answer, , span]) => {
    const from = at + gap;
    at = from + span;
    return bar(answer ? "reading" : "thinking", from, at);
  });
  const figures = {
    "First feedback": sinceClick(record.first_feedback_ms),
    "First token": sinceClick(record.first_token_ms),
    "First answer text": sinceClick(record.first_content_ms),
    "Longest gap": record.gap_max_ms,
    "Nothing left to read": record.paint_starved_ms,
  };
  const verdict = record.outcome == "completed" ? (record.missing?.first_paint_ms ?? "waited") : record.outcome;
  return [
    element("header", element("b", duration(record.wait_ms)), ` ${verdict ?? ""}`),
    element("div", bar("waiting", -lead, thinking), bar("thinking", thinking, reading), bar("reading", reading, end)),
    element("div", ...reads),
    ...Object.entries(figures).map(([label, ms]) => element("p", label, element("b", duration(ms)))),
  ];
}

/**
 * Shows each record from now on, and why a turn has made none.
 * @returns {import("./extras.js").Extra}
 */
export function showOverlay() {
  const host = element("firstink-overlay");
  const root = host.attachShadow({ mode: "closed" });
  // A content security policy may forbid a <style> element, but not this.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];
  const close = Object.assign(element("button", "×"), { ariaLabel: "Close", onclick: () => host.remove() });
  const panel = root.appendChild(Object.assign(element("section"), { ariaLabel: "firstink: the last answer" }));

  /** @type {HTMLElement[]} */
  let figures = [];

  const show = (/** @type {HTMLElement[]} */ ...parts) => {
    panel.replaceChildren(close, ...parts);
    document.documentElement.append(host);
  };
  /** @type {HTMLElement[]} a notice about `target` comes just before the record that it explains */
  let aboutTarget = [];

  const onRecord = (/** @type {CustomEvent<InkRecord>} */ { detail }) => {
    if (detail.phase == "background") return;
    figures = describe(detail);
    show(...figures, ...(detail.wait_ms == null ? aboutTarget : []));
    aboutTarget = [];
  };
  addEventListener("firstink:record", onRecord);

  return {
    explain(reason, subject) {
      const message = describeReason(reason, subject);
      if (!message || (isOfARequest(reason) && !(/** @type {any} */ (subject).known))) return;
      const notice = element("aside", message);
      if (reason == "no_target") aboutTarget = [notice];
      // A notice about the collector concerns the record that is shown. Any other notice means that there is no
      // record.
      show(...(reason.startsWith("beacon") ? figures : []), notice);
    },
    stop() {
      removeEventListener("firstink:record", onRecord);
      host.remove();
    },
  };
}
