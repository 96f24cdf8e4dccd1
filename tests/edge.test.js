// `firstink edge`, between real sockets. A gate holds the upstream back until the client has seen
// what came before it, so a test that ends shows that nothing was buffered.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { after, afterEach, before, beforeEach, test } from "node:test";
import zlib from "node:zlib";
import { WebSocket, WebSocketServer } from "ws";
import { run, startEdge, startFirstink } from "./support/firstink.js";
import { freePort, sleep, until } from "./support/processes.js";
import { CHAT, OTHER, assertFields } from "./support/rig.js";
import { DONE, content, delta, gate, inTurn, reply, sse, startSite, stream } from "./support/site.js";
import { makeCertificate } from "./support/tls.js";

let [collector, site, count] = [undefined, undefined, 0];
before(async () => (collector = await startFirstink()));
after(() => collector.stop());
beforeEach(async () => (site = await startSite()));
afterEach(() => site.close());

const edgeFor = (context, ...args) => startEdge(context, site.url, collector, args);

/** Sends a request as it is given. The response has `text()`, `firstRead()` and the edge's `record()`. */
async function ask(edge, path = CHAT, { body = "{}", headers, ...options } = {}) {
  const id = `request-${++count}`;
  const request = http.request(edge.url, {
    path,
    method: "POST",
    agent: false,
    headers: { "x-request-id": id, ...headers },
    ...options,
  });
  const [response] = await once(request.end(body), "response");
  const reads = [];
  const ended = once(
    response.on("data", (bytes) => reads.push(bytes)),
    "end",
  ).then(
    () => true,
    () => false,
  );
  return Object.assign(response, {
    ended,
    firstRead: () => until("the first read", () => reads[0]),
    bytes: () => ended.then(() => Buffer.concat(reads)),
    text: async () => `${await response.bytes()}`,
    record: (from = collector) => from.find(({ request_id }) => request_id === id, "edge"),
  });
}

test("it passes each chunk on as it comes, and times the first token and not the first byte", async (context) => {
  const held = gate();
  const steps = [delta({ role: "assistant" }), held, 300, content("Hello 世界"), DONE];
  site.route("/base/", stream(steps, { headers: { "server-timing": "queue;dur=12", "x-request-id": "theirs" } }));
  const edge = await startEdge(context, `${site.url}/base/`, collector, ["--hop", "front", "--label", "region=eu"]);
  const traceparent = `00-${"ab".repeat(16)}-${"cd".repeat(8)}-01`;
  const response = await ask(edge, `${CHAT}?key=secret`, {
    body: "a prompt",
    headers: { traceparent, authorization: "Bearer secret" },
  });
  await response.firstRead();
  held.open();
  assert.equal(await response.text(), steps.filter((step) => typeof step === "string").join(""));

  const record = await response.record();
  assertFields(record, {
    ...{ hop: "front", region: "eu", route: CHAT, outcome: "completed", status: 200, content_chars: 8, queue_ms: 12 },
    ...{ upstream_id: "theirs", trace_id: "ab".repeat(16), first_token_ms: [record.first_chunk_ms + 295, 3000] },
  });
  const [request] = site.requests(`/base${CHAT}`);
  assertFields(
    { ...request.headers, url: request.url, body: `${request.body}` },
    {
      ...{
        url: `/base${CHAT}?key=secret`,
        body: "a prompt",
        authorization: "Bearer secret",
        host: new URL(edge.url).host,
        "x-forwarded-for": "127.0.0.1",
      },
    },
  );
  assert.equal(response.headers["x-request-id"], "theirs");
  assert.doesNotMatch(JSON.stringify(record) + edge.output(), /secret|prompt|Hello/);
});

test("it makes a request id where there is none, and lets a page read it", async (context) => {
  site.route(
    CHAT,
    stream([DONE], { headers: { "access-control-allow-origin": "*", "access-control-expose-headers": "x-own" } }),
  );
  const { headers } = await fetch((await edgeFor(context)).url + CHAT, { method: "POST" });
  assert.match(headers.get("x-request-id"), /^[0-9a-f]{32}$/);
  assert.equal(headers.get("x-request-id"), site.requests(CHAT)[0].headers["x-request-id"]);
  assert.equal(headers.get("access-control-expose-headers"), "x-own, x-request-id");
});

for (const [coding, create] of Object.entries({ gzip: zlib.createGzip, br: zlib.createBrotliCompress })) {
  test(`it reads a ${coding} stream on the side, and leaves its bytes alone`, async (context) => {
    const sent = [];
    site.route(CHAT, async (_request, response) => {
      const packer = create().on("data", (bytes) => sent.push(bytes));
      packer.pipe(response.writeHead(200, { "content-type": "text/event-stream", "content-encoding": coding }));
      packer.write(content("Hello"));
      packer.flush();
      await sleep(400);
      packer.end(content(" there") + DONE);
    });
    const response = await ask(await edgeFor(context), CHAT, { headers: { "accept-encoding": `zstd, ${coding}` } });
    assert.deepEqual(await response.bytes(), Buffer.concat(sent));
    assertFields(await response.record(), {
      content_chars: 11,
      chunks: 2,
      gap_max_ms: [250, 2000],
      outcome: "completed",
    });
    assert.equal(site.requests(CHAT)[0].headers["accept-encoding"], coding);
  });
}

test("a stream that it cannot read passes all the same", async (context) => {
  site.route(CHAT, stream(["not gzip", 20, " at all"], { headers: { "content-encoding": "gzip" } }));
  const response = await ask(await edgeFor(context));
  assert.equal(await response.text(), "not gzip at all");
  assertFields(await response.record(), { "missing.first_token_ms": "encoding" });
});

test("a client that stops reading does not make the upstream look stalled", async (context) => {
  // The answer must be larger than all buffers on the way.
  site.route(CHAT, stream([content("word ".repeat(10_000)).repeat(300), DONE]));
  const response = await ask(await edgeFor(context));
  await response.firstRead();
  response.pause();
  await sleep(3000);
  response.resume();
  assert.ok(await response.ended);
  const expected = { outcome: "completed", gap_max_ms: undefined, "missing.last_token_ms": "slow_client" };
  assertFields(await response.record(), { ...expected, first_token_ms: [0, 2000] });
});

test("--dialect describes an app's own events, and a bad description is refused", async (context) => {
  site.route(OTHER, stream([sse({ kind: "token", data: { text: "Hello" } }), sse({ kind: "done" })]));
  const dialect = { name: "acme", content: ["data.text if kind=token"], end: "kind=done" };
  const edge = await edgeFor(context, "--dialect", JSON.stringify(dialect));
  assertFields(await (await ask(edge, OTHER)).record(), { dialect: "acme", outcome: "completed", content_chars: 5 });
  const { status, stderr } = run("edge", "--upstream", site.url, "--dialect", '{"contents":"text"}');
  assert.ok(status === 2 && stderr.includes("`contents` is no key"), stderr);
});

test("an acknowledgement on a model's path is no answer, and an error in its place is one", async (context) => {
  const edge = await edgeFor(context);
  const replies = ['{"status":true,"task_id":"7"}', '{"error":{"message":"No"}}'];
  site.route(CHAT, inTurn(...replies.map((body) => reply(body, { type: "application/json" }))));
  const acknowledged = await ask(edge);
  assert.equal(await acknowledged.text(), replies[0]);
  assertFields(await (await ask(edge)).record(), { outcome: "error", first_token_ms: undefined });
  const id = acknowledged.headers["x-request-id"];
  assert.ok(id && collector.stored("edge").every(({ request_id }) => request_id !== id));
});

test("a cancel reaches the upstream, before the headers and after", async (context) => {
  const edge = await edgeFor(context, "--hop", "cancel");
  site.route(CHAT, stream([content("Never ending"), gate()]));
  const response = await ask(edge);
  await response.firstRead();
  response.destroy();
  await until("the cut", () => site.requests(CHAT)[0].wasCut);
  assertFields(await response.record(), { outcome: "aborted", content_chars: 12 });

  site.route(CHAT, () => {});
  await fetch(edge.url + CHAT, { method: "POST", signal: AbortSignal.timeout(300) }).catch(() => {});
  await until("the second cut", () => site.requests(CHAT)[1].wasCut);
  assertFields(await collector.find(({ hop, status }) => hop === "cancel" && !status, "edge"), { outcome: "aborted" });
});

test("a client that leaves during its upload is no failure of the upstream's", async (context) => {
  const edge = await edgeFor(context, "--hop", "upload");
  const request = http.request(edge.url + CHAT, { method: "POST", headers: { "content-length": 1000 } });
  request.on("error", () => {}).write("{");
  await once(site.server, "request");
  request.destroy();
  assertFields(await collector.find(({ hop }) => hop === "upload", "edge"), { outcome: "aborted" });
});

test("an upstream that breaks off, falls silent or is absent looks so to the client", async (context) => {
  const edge = await edgeFor(context, "--timeout", "400ms");
  for (const last of [(response) => response.socket.destroySoon(), gate()]) {
    site.route(CHAT, stream([content("Half"), () => sleep(1), last, gate()]));
    const response = await ask(edge);
    assert.deepEqual([await response.text(), await response.ended], [content("Half"), false]);
    assertFields(await response.record(), { outcome: "truncated", error_type: "network" });
  }
  site.route(CHAT, () => {});
  const late = await ask(edge);
  assertFields(
    { ...(await late.record()), seen: late.statusCode },
    { seen: 504, outcome: "error", error_type: "upstream_timeout" },
  );
  site.close();
  const absent = await ask(edge);
  assertFields(
    { ...(await absent.record()), seen: absent.statusCode },
    { seen: 502, outcome: "error", error_type: "upstream_unreachable" },
  );
});

test("other traffic passes unchanged and makes no record, and no request leaves the upstream's path", async (context) => {
  const [edge, large] = [await edgeFor(context, "--hop", "quiet"), Buffer.alloc(20e6, "xyz")];
  site.route("/echo", (request, response) =>
    response.writeHead(201, { "set-cookie": ["a=1", "b=2"] }).end(request.body),
  );
  site.route("/news", stream([sse({ unread: 3 })]));
  site.route("/page", reply("<html><head></head></html>"));
  const echo = await ask(edge, "/echo", { body: large, headers: { "transfer-encoding": "chunked" } });
  assert.ok(large.equals(await echo.bytes()));
  assert.deepEqual([echo.statusCode, echo.headers["set-cookie"]], [201, ["a=1", "b=2"]]);
  assert.equal(await (await ask(edge, "/news")).text(), sse({ unread: 3 }));
  assert.equal(await (await fetch(`${edge.url}/page`)).text(), "<html><head></head></html>");
  assert.equal((await ask(edge, `${collector.url}/echo`)).statusCode, 201, "a whole URL still goes to the upstream");
  assert.equal((await ask(edge, "/a/%2E./echo")).statusCode, 400);

  // A route that has streamed an answer is known from then on.
  site.route(OTHER, stream([content("Hi"), DONE]));
  await (await ask(edge, OTHER)).record();
  site.route(OTHER, reply("", { status: 429 }));
  assertFields(await (await ask(edge, OTHER)).record(), { outcome: "error", status: 429 });
  assert.equal(collector.stored("edge").filter(({ hop }) => hop === "quiet").length, 2);
});

test("it passes a WebSocket", async (context) => {
  new WebSocketServer({ server: site.server }).on("connection", (socket) =>
    socket.on("message", (data) => socket.send(`${data} back`)),
  );
  const socket = new WebSocket((await edgeFor(context)).url.replace("http", "ws"));
  await once(socket, "open");
  socket.send("there and");
  assert.equal(`${(await once(socket, "message"))[0]}`, "there and back");
  socket.close(4000);
  assert.equal((await once(socket, "close"))[0], 4000);
});

test("it reaches an HTTPS upstream whose certificate it trusts, and no other", async (context) => {
  const { key, cert, file } = makeCertificate();
  const server = https.createServer({ key, cert }, (request, response) =>
    stream([content(request.headers.host), DONE])(request, response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const trusting = (SSL_CERT_FILE) => startEdge(context, `https://${host}`, collector, [], { env: { SSL_CERT_FILE } });
  assert.equal(await (await ask(await trusting(file))).text(), content(host) + DONE);
  assert.equal((await ask(await trusting(makeCertificate().file))).statusCode, 502);
});

test("while the collector is down, traffic flows and the records wait", async (context) => {
  const address = `127.0.0.1:${await freePort()}`;
  const env = { FIRSTINK_WRITE_TOKEN: "write-0123456789abcdef" };
  const edge = await startEdge(context, site.url, { url: `http://${address}` }, [], { env });
  site.route(CHAT, stream([content("Hello"), DONE]));
  const response = await ask(edge);
  assert.equal(await response.text(), content("Hello") + DONE);
  await until("the warning", () => edge.output().includes("records wait for the collector"));
  const late = await startFirstink("serve", ["--listen", address], { env });
  context.after(late.stop);
  assertFields(await response.record(late), { outcome: "completed" });
});

test("on SIGTERM it takes nothing new, lets streams finish, cuts the rest, and sends their records", async (context) => {
  const [edge, held] = [await edgeFor(context, "--drain", "1500ms"), gate()];
  site.route(CHAT, stream([content("Hello"), held, DONE]));
  site.route(OTHER, stream([content("Never ending"), gate()]));
  const [finishing, endless] = [await ask(edge), await ask(edge, OTHER)];
  const exit = once(edge.child, "exit");
  edge.child.kill("SIGTERM");
  await until("new connections to fail", () =>
    fetch(edge.url).then(
      () => false,
      () => true,
    ),
  );
  held.open();
  assert.deepEqual([await finishing.ended, await endless.ended, (await exit)[0]], [true, false, 0]);
  assert.deepEqual([(await finishing.record()).outcome, (await endless.record()).outcome], ["completed", "truncated"]);
});
