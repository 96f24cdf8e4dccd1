// Hands each turn to an OpenTelemetry SDK that the page already has, as a span in the back end's trace.
// No firstink collector is needed.

import { ROOT_CONTEXT, SpanStatusCode, TraceFlags, trace } from "@opentelemetry/api";
import { init } from "firstink";

/**
 * The span that the request's or the response's header named. The page's SDK adds that header to a fetch.
 * @param {import("firstink").InkRecord} record
 */
function parentOf({ trace_id: traceId, parent_span_id, span_id }) {
  const spanId = parent_span_id ?? span_id;
  if (!traceId || !spanId) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags: TraceFlags.SAMPLED, isRemote: true });
}

/**
 * From the click to the first paint, or to the end for a person who saw no text.
 * @param {import("firstink").InkRecord} record
 */
function toSpan(record) {
  const requestTime = record.time ?? Date.now();
  const startTime = new Date(requestTime - (record.lead_ms ?? 0));
  const span = trace.getTracer("firstink").startSpan("turn", { startTime }, parentOf(record));
  for (const [field, value] of Object.entries(record)) {
    if (typeof value != "object") span.setAttribute(`firstink.${field}`, value);
  }
  if (record.outcome == "error") span.setStatus({ code: SpanStatusCode.ERROR });
  span.end(new Date(requestTime + (record.first_paint_ms ?? record.first_content_ms ?? record.total_ms ?? 0)));
}

// The event comes once for each answer. `onRecord` would also get the stand-ins of hidden tabs.
addEventListener("firstink:record", ({ detail: record }) => {
  const isUnsampled = record.trace_id && !record.parent_span_id && !record.span_id;
  if (record.phase != "background" && !isUnsampled) toSpan(record);
});

export const ink = init();
