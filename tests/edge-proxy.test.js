// What apps expect of any proxy, and so of the edge.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { startEdge, startFirstink } from "./support/firstink.js";
import { reply, startSite } from "./support/site.js";

let collector;
let site;
before(async () => (collector = await startFirstink()));
after(() => collector.stop());
beforeEach(async () => (site = await startSite()));
afterEach(() => site.close());

const edgeFor = (context, ...args) => startEdge(context, site.url, collector, args);

async function ask(url, { body, ...options } = {}) {
  const [response] = await once(http.request(url, options).end(body), "response");
  return Object.assign(response, { text: `${Buffer.concat(await response.toArray())}` });
}

test("no request is lost with a connection that the upstream closes as idle, and no POST is repeated", async (context) => {
  const edge = await edgeFor(context);
  // It closes each connection at the worst moment: when the next request is on its way.
  site.route("/once", (request, response) => {
    if (request.socket.hasAnswered) return request.socket.destroy();
    request.socket.hasAnswered = true;
    response.end("ok");
  });
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  context.after(() => agent.destroy());
  for (let round = 0; round < 20; round++) {
    for (const request of [{}, {}, { method: "POST", body: "{}" }, { method: "PUT", body: "{}" }]) {
      assert.equal((await ask(`${edge.url}/once`, { agent, ...request })).statusCode, 200);
    }
  }
  assert.equal(site.requests("/once").filter(({ method }) => method === "POST").length, 20);

  site.route("/crash", (request) => request.socket.destroy());
  assert.equal((await ask(`${edge.url}/crash`, { method: "POST" })).statusCode, 502);
  assert.equal(site.requests("/crash").length, 1);
});

test("under the upstream's name, a page's own origin and the upstream's cookies are translated", async (context) => {
  const edge = await edgeFor(context, "--host-header", "upstream");
  const cookies = ["a=1; Domain=127.0.0.1; HttpOnly", "b=2; Domain=example.com"];
  site.route("/form", reply("", { headers: { "set-cookie": cookies } }));
  const post = (origin) =>
    ask(`${edge.url}/form`, { method: "POST", headers: { host: "app.example.com", origin, referer: `${origin}/a?b` } });
  const response = await post("https://app.example.com");
  await post("https://other.example.com");
  assert.deepEqual(response.headers["set-cookie"], ["a=1; HttpOnly", "b=2; Domain=example.com"]);
  assert.deepEqual(
    site.requests("/form").map(({ headers }) => [headers.origin, headers.referer, headers["x-forwarded-host"]]),
    [
      [site.url, `${site.url}/a?b`, undefined],
      ["https://other.example.com", "https://other.example.com/a?b", "app.example.com"],
    ],
  );
});

test("300 headers pass in each direction", async (context) => {
  const edge = await edgeFor(context);
  const headers = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`x-${n}`, "v"]));
  site.route("/many", reply("", { headers }));
  assert.equal((await ask(`${edge.url}/many`, { headers })).headers["x-299"], "v");
  assert.equal(site.requests("/many")[0].headers["x-299"], "v");
});

test("the upstream decides on 100 Continue, and one that ignores the question still gets the body", async (context) => {
  const edge = await edgeFor(context);
  site.route("/", (request, response) => response.end(request.body));
  site.server.on("checkContinue", (request, response) => {
    if (request.url === "/refused") return response.writeHead(413).end();
    if (request.url === "/wanted") response.writeContinue();
    site.server.emit("request", request, response);
  });
  const upload = async (path) => {
    const headers = { expect: "100-continue", "content-length": 4 };
    const request = http.request(edge.url + path, { method: "POST", headers, agent: false });
    request.on("continue", () => request.end("body")).flushHeaders();
    const [response] = await once(request, "response");
    const result = [response.statusCode, request.writableEnded, `${Buffer.concat(await response.toArray())}`];
    request.destroy();
    return result;
  };
  assert.deepEqual(await upload("/refused"), [413, false, ""]);
  assert.deepEqual(await upload("/wanted"), [200, true, "body"]);
  assert.deepEqual(await upload("/ignored"), [200, true, "body"]);
});

test("two edges inject once, and none into a page that must not be changed", async (context) => {
  const inner = await edgeFor(context, "--inject");
  const outer = await startEdge(context, inner.url, collector, ["--inject", "--hop", "outer"]);
  const page = "<!doctype html><html><head></head></html>";
  site.route("/page", reply(page));
  site.route("/signed", reply(page, { headers: { "cache-control": "max-age=5, No-Transform" } }));
  assert.equal((await ask(`${outer.url}/page`)).text.match(/<script/g).length, 1);
  assert.equal((await ask(`${outer.url}/signed`)).text, page);
});
