// Back ends with real OpenTelemetry packages, started by the commands in docs/tracing.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ROOT, freePort, pythonTool, scratch, start, stop, until } from "./processes.js";
import { DONE, reply, sse, startSite, stream } from "./site.js";

const DOCS = fs.readFileSync(`${ROOT}/docs/tracing.md`, "utf8");
export const SOURCES = `${ROOT}/tests/apps/traced`;
export const CACHE = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache"), "firstink");

export const MODEL_MS = 200;

/** LiteLLM demands one. The scripted model takes any. */
export const KEY = `sk-${crypto.randomUUID()}${crypto.randomUUID()}`;

const AI_SDK_6 = ["ai@6.0.343", "@ai-sdk/openai-compatible@2.0.92"];

const FASTAPI = [
  "fastapi==0.170.1",
  "uvicorn==0.58.0",
  "openai==3.76.1",
  "opentelemetry-distro==0.67b1",
  "opentelemetry-exporter-otlp==1.46.1",
  "opentelemetry-instrumentation-fastapi==0.67b1",
];

/** The one block of the docs that has these words. */
export function blockWith(words) {
  const blocks = [...DOCS.matchAll(/```\w+\n(.*?)\n *```/gs)].map(([, block]) => block.trim());
  const found = blocks.filter((block) => block.includes(words));
  assert.equal(found.length, 1, words);
  return found[0];
}

/**
 * A model that does as the prompt says: it is `slow` by so many ms, asks for a `tool`, or refuses once and asks for
 * a `retry` after so many. As some providers do, it sends the role at once.
 */
export async function startModel(context) {
  const site = await startSite();
  context.after(site.close);
  const refused = new Set();
  site.route("/v1/chat/completions", (request, response) => {
    const { messages } = JSON.parse(request.body);
    const plan = JSON.parse(messages[0].content);
    if (plan.retry && !refused.has(plan.key)) {
      refused.add(plan.key);
      const error = JSON.stringify({ error: { message: `Too fast: ${plan.secret}`, type: "rate_limit_error" } });
      const options = { status: 429, type: "application/json", headers: { "retry-after-ms": plan.retry } };
      return reply(error, options)(request, response);
    }
    const head = {
      id: `chatcmpl-${crypto.randomUUID()}`,
      object: "chat.completion.chunk",
      created: 1,
      model: "scripted",
    };
    const chunk = (delta, finish_reason = null) => sse({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const call = { index: 0, id: "call_1", type: "function", function: { name: "lookup", arguments: "{}" } };
    const answer = "Tides turn twice a day in this harbour."
      .split(/(?= )/)
      .flatMap((content) => [chunk({ content }), 30]);
    const output =
      plan.tool && messages.length === 1
        ? [chunk({ tool_calls: [call] }), chunk({}, "tool_calls")]
        : [...answer, chunk({}, "stop")];
    const role = plan.earlyRole ? [chunk({ role: "assistant" })] : [];
    stream([...role, MODEL_MS + (plan.slow ?? 0), ...output, DONE])(request, response);
  });
  return site.url;
}

/** Starts the docs' command that has these words, with our own ports and after `edit`, and returns its URL. */
export async function serve(context, words, { cwd, bin, collector, model, env, docsPort, edit = (it) => it }) {
  const port = await freePort();
  const command = edit(blockWith(words))
    .replace("127.0.0.1:4747", new URL(collector.url).host)
    .replace(`--port ${docsPort}`, `--port ${port}`);
  const all = {
    ...env,
    PATH: `${bin}:${process.env.PATH}`,
    HOME: scratch(),
    PORT: port,
    OPENAI_BASE_URL: `${model}/v1`,
    OPENAI_API_KEY: KEY,
    PYTHONDONTWRITEBYTECODE: "1",
    // Nothing goes anywhere but to the collector.
    OTEL_METRICS_EXPORTER: "none",
    OTEL_LOGS_EXPORTER: "none",
  };
  const server = await start("bash", ["-c", command], { cwd, env: all, stdio: ["ignore", "ignore", "pipe"] });
  context.after(() => stop(server));
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const url = `http://127.0.0.1:${port}`;
  await until(words, () => fetch(url), 400_000).catch(() => assert.fail(log));
  return url;
}

export function startAiSdk(context, collector, model, version = 7) {
  const node = `${CACHE}/node22`;
  const cwd = `${CACHE}/traced-${version}`;
  if (!fs.existsSync(`${node}/bin/npm`))
    execFileSync("micromamba", ["create", "-qy", "-p", node, "-c", "conda-forge", "nodejs=22"]);
  fs.cpSync(SOURCES, cwd, { recursive: true });
  const setup = blockWith("NodeSDK").split("\n");
  const older = version === 6 ? AI_SDK_6 : [];
  fs.writeFileSync(`${cwd}/otel.cjs`, (version === 6 ? setup.slice(0, -2) : setup).join("\n"));
  execFileSync("npm", ["install", "--silent", ...older], {
    cwd,
    env: { ...process.env, PATH: `${node}/bin:${process.env.PATH}` },
  });
  return serve(context, "node --require", { cwd, bin: `${node}/bin`, collector, model, env: { AI_SDK: version } });
}

/** `instrumentation` is the package that traces the model calls. */
export function startFastApi(context, collector, model, instrumentation, env) {
  const bin = `${pythonTool(instrumentation, ...FASTAPI)}/bin`;
  return serve(context, "uvicorn", { cwd: SOURCES, bin, collector, model, env, docsPort: 3000 });
}

export function startLiteLlm(context, collector, model) {
  const packages = ["litellm[proxy]==1.108.22", "opentelemetry-sdk==1.46.1", "opentelemetry-exporter-otlp==1.46.1"];
  const cwd = scratch();
  const models = `model_list: [{model_name: scripted, litellm_params: {model: openai/scripted, api_base: "${model}/v1"}}]`;
  fs.writeFileSync(`${cwd}/litellm.yaml`, `${models}\n${blockWith("litellm_settings")}\n`);
  const env = {
    LITELLM_MASTER_KEY: KEY,
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    LITELLM_TELEMETRY: "False",
    HTTPS_PROXY: model,
  };
  const bin = `${pythonTool(...packages)}/bin`;
  return serve(context, "litellm --config", { cwd, bin, collector, model, env, docsPort: 4000 });
}
