// A scripted model provider for the probe: three APIs, a tokenizer of its own, a prefix cache and slots.

import { once } from "node:events";
import fs from "node:fs";
import { text } from "node:stream/consumers";
import { BINARY } from "./firstink.js";
import { scratch, sleep, start } from "./processes.js";
import { DONE, reply, sse, startSite } from "./site.js";

const EVENTS = {
  "/v1/chat/completions": ({ id, words, input, cached }) => [
    ...words.map((content) => sse({ id, model: "served", choices: [{ index: 0, delta: { content } }] })),
    sse({
      id,
      choices: [],
      usage: {
        prompt_tokens: input,
        completion_tokens: words.length,
        prompt_tokens_details: { cached_tokens: cached },
      },
    }) + DONE,
  ],
  "/v1/responses": ({ id, words, input, cached }) => [
    ...words.map((delta) => sse({ type: "response.output_text.delta", delta })),
    sse({
      type: "response.completed",
      response: { id, usage: { input_tokens: input, input_tokens_details: { cached_tokens: cached } } },
    }),
  ],
  "/v1/messages": ({ id, words, input, cached }) => [
    sse({
      type: "message_start",
      message: { id, usage: { input_tokens: input - cached, cache_read_input_tokens: cached } },
    }),
    ...words.map((text) => sse({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
    sse({ type: "message_stop" }),
  ],
};

/** A prompt as a model would see it: the system prompt, the tools, and the rest. */
export function promptOf({ system, instructions, tools, messages, input }) {
  const [first, ...rest] = system || instructions ? [system ?? instructions, ...(messages ?? input)] : messages;
  const unmarked = (key, value) => (key === "cache_control" ? undefined : value);
  return [first.content ?? first, tools, ...rest].map((part) => JSON.stringify(part, unmarked)).join("");
}

function sharedLength(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * `answer` may change a call's `delayMs`, `words` or `cached`. If it returns a handler, that answers in its place.
 */
export async function startProvider(context, { charsPerToken = 4, slots = Infinity, answer } = {}) {
  const [site, seen, calls, running] = [await startSite(), [], [], new Set()];
  context.after(site.close);
  const provider = { ...site, base: `${site.url}/v1`, calls, mostAtOnce: 0 };
  site.route("/v1/models", reply(JSON.stringify({ data: [{ id: "small" }, { id: "large" }] })));
  for (const [route, events] of Object.entries(EVENTS)) {
    site.route(route, async (request, response) => {
      const body = JSON.parse(request.body);
      const prompt = promptOf(body);
      const shared = Math.max(0, ...seen.map((other) => sharedLength(prompt, other)));
      const [input, cached] = [prompt.length, shared].map((chars) => Math.floor(chars / charsPerToken));
      const { headers } = request;
      const call = { id: `r${calls.length}`, route, headers, body, prompt, input, cached, words: ["A ", "b."] };
      calls.push(call);
      const handler = answer?.(call);
      if (handler) return handler(request, response);
      while (running.size >= slots) await Promise.race(running);
      const work = sleep(call.delayMs ?? 0).then(() => running.delete(work));
      provider.mostAtOnce = Math.max(provider.mostAtOnce, running.add(work).size);
      await work;
      seen.push(prompt);
      response.writeHead(200, { "content-type": "text/event-stream", "x-request-id": `q-${call.id}` });
      events(call).forEach((event) => response.write(event));
      response.end();
    });
  }
  return provider;
}

/** Starts `firstink probe` with these words and further arguments. `done` gives its status and output. */
export async function startProbe(words, args = [], env = {}) {
  const cleared = { MODEL_ACCESS_KEY: "", HTTPS_PROXY: "", https_proxy: "", NO_PROXY: "", no_proxy: "" };
  const options = { env: { ...process.env, ...cleared, ...env }, stdio: ["ignore", "pipe", "pipe"] };
  const child = await start(BINARY, ["probe", ...words.split(" "), ...args], options);
  const all = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
  return { child, done: all.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
}

export const probe = async (...args) => (await startProbe(...args)).done;

export const readRows = (file) =>
  fs.existsSync(file)
    ? fs
        .readFileSync(file, "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line))
    : [];

/** Runs experiments on the model `m`, and gives the summary and the rows too. */
export async function experiment(base, words, args = [], env) {
  const out = `${scratch()}/run.jsonl`;
  const result = await probe(`run --base-url ${base} --models m --format json ${words}`, [...args, "--out", out], env);
  return { ...result, out, rows: readRows(out), summary: JSON.parse(result.stdout || "null") };
}
