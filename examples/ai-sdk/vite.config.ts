// The chat's back end, inside Vite's own server: the AI SDK in front of an OpenAI-compatible model.

import { json } from "node:stream/consumers";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { type UIMessage, convertToModelMessages, streamText } from "ai";
import { type Connect, defineConfig } from "vite";

const provider = createOpenAICompatible({
  name: "model",
  baseURL: process.env.MODEL_URL ?? "http://127.0.0.1:4747/demo/simulated",
});

const chat: Connect.SimpleHandleFunction = async (request, response) => {
  const { messages } = (await json(request)) as { messages: UIMessage[] };
  const model = provider(process.env.MODEL ?? "default");
  streamText({
    model,
    messages: await convertToModelMessages(messages),
    maxOutputTokens: 200,
  }).pipeUIMessageStreamToResponse(response);
};

export default defineConfig({
  plugins: [{ name: "chat", configureServer: (server) => void server.middlewares.use("/api/chat", chat) }],
});
