// The probe against what providers demand and refuse, and on the ways that lead to them.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { test } from "node:test";
import { scratch } from "./support/processes.js";
import { experiment, probe, startProvider } from "./support/provider.js";
import { DONE, content, gate, reply, stream } from "./support/site.js";
import { makeCertificate } from "./support/tls.js";

const DECODE = "--experiments decode --warm-up 0 --decode-n";
const SMALL = "--sizes 600 --cold-n 1 --warm-n 1 --baseline-n 1";

const refusal = (body, status = 400) => reply(JSON.stringify(body), { status, type: "application/json" });
const outcomes = (rows) => [...new Set(rows.map(({ outcome }) => outcome))];

/** The members that each API's current models take, and those that they demand. */
const RULES = {
  chat: { allowed: "model messages tools stream stream_options max_completion_tokens prompt_cache_key" },
  responses: { allowed: "model instructions input tools stream store max_output_tokens prompt_cache_key" },
  anthropic: { allowed: "model system messages tools stream max_tokens", demanded: "max_tokens" },
};

for (const [api, { allowed, demanded }] of Object.entries(RULES)) {
  test(`the default requests keep the rules of ${api}`, async (context) => {
    const answer = ({ body }) => {
      const unsupported = Object.keys(body).find((name) => !allowed.split(" ").includes(name));
      if (unsupported) return refusal({ error: { message: `Unsupported parameter: ${unsupported}` } });
      if (demanded && !(demanded in body)) return refusal({ error: { message: `${demanded}: Field required` } });
    };
    const provider = await startProvider(context, { answer });
    const flags = `--api ${api} --experiments baseline cold_warm cache_break --cache-break-n 1 ${SMALL}`;
    const { rows, stderr } = await experiment(provider.base, flags);
    assert.deepEqual(outcomes(rows), ["completed"], stderr);
    const limitOf = ({ body }) => body.max_completion_tokens ?? body.max_output_tokens ?? body.max_tokens;
    assert.deepEqual([...new Set(provider.calls.map(limitOf))], [256]);
  });
}

test("a refused first call ends the run with the provider's message, however that is wrapped", async (context) => {
  for (const [answer, message] of [
    [refusal({ error: { message: "No such model" } }, 404), "HTTP 404: No such model"],
    [refusal([{ error: { code: 400, message: "API key not valid" } }]), "HTTP 400: API key not valid"],
    [refusal({ detail: [{ msg: "Extra inputs" }] }, 422), 'HTTP 422: [{"msg":"Extra inputs"}]'],
    [refusal({ error: { message: "Pay up", type: "insufficient_quota" } }, 429), "HTTP 429: Pay up"],
    [reply("Unknown route", { status: 404 }), "HTTP 404: Unknown route"],
  ]) {
    const provider = await startProvider(context, { answer: () => answer });
    const { status, stderr } = await probe(`run --base-url ${provider.base} --models m --every 1s`);
    assert.deepEqual([status, provider.calls.length], [1, 1], stderr);
    assert.ok(stderr.includes(message) && stderr.includes("No more requests go to m."), stderr);
  }
});

test("a refused model does not hold up another", async (context) => {
  const answer = ({ body }) => body.model === "typo" && refusal({ error: { message: "No such model" } }, 404);
  const provider = await startProvider(context, { answer });
  const { status } = await probe(`run --base-url ${provider.base} --models typo m ${DECODE} 2`);
  assert.deepEqual([status, provider.calls.map(({ body }) => body.model)], [1, ["typo", "m", "m"]]);
});

test("a variant or a size that is refused is reported once and skipped", async (context) => {
  const answer = ({ body, input }) => {
    if (body.prompt_cache_key) return refusal([{ error: { message: 'Unknown name "prompt_cache_key"' } }]);
    if (input > 4000) return refusal({ error: { message: "Too long" } });
  };
  const provider = await startProvider(context, { answer });
  const flags = "--experiments cache_break cold_warm --sizes 600 9000 --cache-break-n 2 --cold-n 2 --warm-n 2";
  const { rows, stderr, status } = await experiment(provider.base, flags);
  const failed = rows.filter(({ outcome }) => outcome === "error");
  assert.deepEqual(
    failed.map((row) => row.variant ?? row.target_tokens),
    ["stable_key", "changing_key", 9000],
  );
  assert.equal(stderr.match(/Unknown name/g).length, 1);
  assert.match(stderr, /stable_key is skipped[^]*changing_key is skipped[^]*9000 tokens are skipped/);
  assert.deepEqual([status, rows.filter(({ variant }) => variant === "timestamp").length], [0, 3]);
});

test("a server that knows only max_tokens is cut off once, and then gets that", async (context) => {
  const endless = stream([...Array(60).fill(content("a ")), gate()]);
  const provider = await startProvider(context, { answer: ({ body }) => !body.max_tokens && endless });
  const { rows, stderr } = await experiment(provider.base, `${DECODE} 2 --max-tokens 8`);
  assert.deepEqual(outcomes(rows), ["aborted", "completed"]);
  assert.deepEqual([provider.calls[1].body.max_tokens, provider.calls[1].body.max_completion_tokens], [8, undefined]);
  assert.match(stderr, /ignores max_completion_tokens/);
});

test("an --extra-body with max_tokens takes the place of our limit", async (context) => {
  const provider = await startProvider(context);
  await experiment(provider.base, `${DECODE} 1 --extra-body {"max_tokens":64}`);
  const [{ body }] = provider.calls;
  assert.deepEqual([body.max_tokens, body.max_completion_tokens], [64, undefined]);
});

test("a replay adds no limit, and --max-tokens keeps the log's name for it", async (context) => {
  const provider = await startProvider(context);
  const log = `${scratch()}/log.jsonl`;
  const logged = { model: "m", messages: [{ role: "user", content: "Hi" }], stream_options: { x: 1 } };
  const sent = { ...logged, stream: true, stream_options: { x: 1, include_usage: true } };
  fs.writeFileSync(log, JSON.stringify(logged));
  await probe(`run --base-url ${provider.base} --log`, [log]);
  fs.writeFileSync(log, JSON.stringify({ ...logged, max_tokens: 900 }));
  await probe(`run --base-url ${provider.base} --max-tokens 5 --log`, [log]);
  assert.deepEqual(
    provider.calls.map(({ body }) => body),
    [sent, { ...sent, max_tokens: 5 }],
  );
});

async function listen(context, server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return server.address().port;
}

/** Answers any POST with a stream and any GET with 404, and adds each request to `requests`. */
const answerInto = (requests) => (request, response) => {
  requests.push(request);
  request.resume();
  if (request.method === "GET") return response.writeHead(404).end();
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(content("Hello"));
  response.end(DONE);
};

test("Azure gets its api-version and its key, and its missing list of models stops nothing", async (context) => {
  const requests = [];
  const port = await listen(context, http.createServer(answerInto(requests)));
  const route = "/openai/deployments/d/chat/completions";
  const url = `http://127.0.0.1:${port}${route}?api-version=2024-10-21`;
  const flags = "--experiments baseline --baseline-n 3";
  const { rows, status } = await experiment(url, flags, [], { MODEL_ACCESS_KEY: "azure-key" });
  const posts = requests.filter(({ method }) => method === "POST");
  assert.deepEqual([status, requests.length, posts.length], [0, 4, 3]);
  assert.deepEqual([posts[0].url, posts[0].headers["api-key"]], [`${route}?api-version=2024-10-21`, "azure-key"]);
  assert.equal(rows.at(-1).route, route);
  assert.equal((await experiment(`${url}&key=secret`, flags)).status, 2);
});

test("HTTP/2 is spoken where the server offers it, with a connection for each open stream", async (context) => {
  const { key, cert, file } = makeCertificate();
  const requests = [];
  const server = http2.createSecureServer({ key, cert, allowHTTP1: true }, answerInto(requests));
  let sessions = 0;
  server.on("session", () => sessions++);
  const port = await listen(context, server);
  const flags = "--experiments concurrency --concurrency 3 --concurrency-rounds 2";
  const { rows } = await experiment(`https://localhost:${port}`, flags, [], { SSL_CERT_FILE: file });
  assert.deepEqual([outcomes(rows), rows.length, rows[0].tags.protocol, sessions], [["completed"], 7, "h2", 3]);
  assert.ok(requests.every(({ headers }) => headers[":authority"] === `localhost:${port}`));
});

test("HTTPS_PROXY is honoured, with its password and with NO_PROXY", async (context) => {
  const { key, cert, file } = makeCertificate();
  const requests = [];
  const port = await listen(context, https.createServer({ key, cert }, answerInto(requests)));
  const tunnels = [];
  const tunnel = (request, client) => {
    client.on("error", () => {});
    if (request.headers["proxy-authorization"] !== `Basic ${btoa("me:p@ss")}`)
      return client.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    tunnels.push(request.url);
    const upstream = net.connect(port, "127.0.0.1").on("error", () => client.destroy());
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(upstream).pipe(client);
  };
  const plain = await listen(context, http.createServer().on("connect", tunnel));
  const secure = await listen(context, https.createServer({ key, cert }).on("connect", tunnel));
  const ask = (env) => experiment(`https://localhost:${port}`, `${DECODE} 1`, [], { SSL_CERT_FILE: file, ...env });

  for (const env of [
    { HTTPS_PROXY: `http://me:p%40ss@127.0.0.1:${plain}` },
    { https_proxy: `https://me:p%40ss@127.0.0.1:${secure}` },
    { HTTPS_PROXY: `http://me:p%40ss@127.0.0.1:${plain}`, NO_PROXY: "localhost" },
  ]) {
    const { rows, stderr } = await ask(env);
    assert.deepEqual(outcomes(rows), ["completed"], stderr);
  }
  assert.deepEqual(tunnels, [`localhost:${port}`, `localhost:${port}`]);
  assert.ok(requests.every(({ headers }) => !headers["proxy-authorization"]));

  const refused = await ask({ HTTPS_PROXY: `http://me:wrong-password@127.0.0.1:${plain}` });
  assert.equal(refused.rows[0].error_type, "proxy");
  assert.ok(refused.stderr.includes("HTTP 407") && !refused.stderr.includes("wrong-password"), refused.stderr);
  const unusable = await ask({ HTTPS_PROXY: `socks5://127.0.0.1:${plain}` });
  assert.deepEqual([unusable.status, requests.length], [2, 3]);
});
