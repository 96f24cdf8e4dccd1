// The OpenTelemetry SDK, as a server or a back end would use it.

import { ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { OTLPTraceExporter as GrpcExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";

export function startTracer(collector, service, { json, grpc, ...options } = {}) {
  const exporter = grpc
    ? new GrpcExporter({ url: collector.url, ...options })
    : new (json ? JsonExporter : ProtobufExporter)({ url: `${collector.url}/v1/traces`, ...options });
  const resource = resourceFromAttributes({ "service.name": service, "host.name": "gpu-1" });
  const provider = new BasicTracerProvider({ resource, spanProcessors: [new BatchSpanProcessor(exporter)] });
  return {
    flush: () => provider.forceFlush(),
    /** A finished span. `parent` is the result of an earlier call, or a `traceparent` header. An event is a name and a time. */
    span(name, { from = Date.now() - 5000, ms = 3000, parent, events = [], status, ...options }) {
      const [, traceId, spanId] = typeof parent === "string" ? parent.split("-") : [];
      const context = parent
        ? trace.setSpanContext(ROOT_CONTEXT, traceId ? { traceId, spanId, traceFlags: 1 } : parent)
        : ROOT_CONTEXT;
      const span = provider.getTracer("test").startSpan(name, { startTime: new Date(from), ...options }, context);
      for (const [event, time] of events) span.addEvent(event, new Date(time));
      if (status) span.setStatus(status);
      span.end(new Date(from + ms));
      return span.spanContext();
    },
  };
}
