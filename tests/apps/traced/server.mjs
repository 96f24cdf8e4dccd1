// A chat back end on the AI SDK. The request's body says where to spend time. It knows nothing of firstink.

import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { trace } from "@opentelemetry/api";
import { jsonSchema, stepCountIs, streamText, tool } from "ai";

// OpenTelemetry patches `require`, not `import`.
const http = createRequire(import.meta.url)("http");
const provider = createOpenAICompatible({ name: "scripted", baseURL: process.env.OPENAI_BASE_URL });

async function chat(request, response) {
  if (request.method === "GET") return response.end();
  const prompt = await text(request);
  const plan = JSON.parse(prompt);
  await trace.getTracer("app").startActiveSpan("retrieve", async (span) => {
    span.setAttribute("query", prompt);
    await sleep(plan.retrieval ?? 0);
    span.end();
  });
  const lookup = tool({ inputSchema: jsonSchema({ type: "object" }), execute: () => sleep(plan.tool, "found") });
  const telemetry = process.env.AI_SDK === "6" ? { experimental_telemetry: { isEnabled: true } } : {};
  const result = streamText({
    model: provider("scripted"),
    prompt,
    tools: { lookup },
    stopWhen: stepCountIs(3),
    ...telemetry,
  });
  result.pipeUIMessageStreamToResponse(response);
}

http.createServer(chat).listen(Number(process.env.PORT), "127.0.0.1");
