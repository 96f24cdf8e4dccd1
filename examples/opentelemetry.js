// Hands each record to an OpenTelemetry SDK that the page already has. No firstink collector is needed.

import { SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { init } from "firstink";

/** @param {import("firstink").InkRecord} record */
function toSpan(record) {
  const startTime = record.time ?? Date.now();
  const span = trace
    .getTracer("firstink")
    .startSpan(`chat ${record.model ?? record.route}`, { kind: SpanKind.CLIENT, startTime });
  span.setAttributes({
    "gen_ai.response.model": record.model,
    "gen_ai.response.id": record.response_id,
    "gen_ai.usage.input_tokens": record.input_tokens,
    "gen_ai.usage.output_tokens": record.output_tokens,
  });
  for (const [field, value] of Object.entries(record)) {
    if (typeof value != "object") span.setAttribute(`firstink.${field}`, value);
  }
  if (record.outcome == "error") span.setStatus({ code: SpanStatusCode.ERROR });
  span.end(startTime + (record.total_ms ?? 0));
}

// The event comes once for each answer. `onRecord` would also get the stand-ins of hidden tabs.
addEventListener("firstink:record", (event) => toSpan(event.detail));

export const ink = init();
