// A server for pages and for streams with known timing.

import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { sleep } from "./processes.js";

export const DONE = "data: [DONE]\n\n";
export const sse = (json) => `data: ${JSON.stringify(json)}\n\n`;
export const delta = (delta) => sse({ id: "chat-1", model: "scripted", choices: [{ index: 0, delta }] });
export const content = (text) => delta({ content: text });
export const reasoning = (text) => delta({ reasoning_content: text });

/** Steps that send a text word by word. */
export const words = (text, everyMs = 30, event = content) =>
  text.split(/(?<=\s)/).flatMap((word) => [event(word), everyMs]);

const TYPES = {
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
};

/**
 * A handler that plays steps: a number waits that many milliseconds, a function is awaited with the
 * response, and anything else is written.
 */
export const stream =
  (steps, { status = 200, headers } = {}) =>
  async (_request, response) => {
    response.writeHead(status, { "content-type": "text/event-stream", "cache-control": "no-store", ...headers });
    response.flushHeaders();
    for (const step of steps) {
      if (response.destroyed) return;
      if (typeof step === "number") await sleep(step, null, { ref: false });
      else if (typeof step === "function") await step(response);
      else if (!response.write(step)) await Promise.race([once(response, "drain"), once(response, "close")]);
    }
    response.end();
  };

export const reply =
  (body, { status = 200, type = TYPES[".html"], headers } = {}) =>
  (_request, response) =>
    response.writeHead(status, { "content-type": type, ...headers }).end(body);

/** Answers each request with the next of these handlers. */
export const inTurn =
  (...handlers) =>
  (request, response) =>
    handlers.shift()(request, response);

/** Serves a folder under a route that ends in `/`. */
export const folder = (dir) => (request, response, rest) => {
  const file = path.join(dir, rest || "index.html");
  const handler = fs.existsSync(file)
    ? reply(fs.readFileSync(file), { type: TYPES[path.extname(file)] })
    : reply("", { status: 404 });
  return handler(request, response);
};

/** Passes requests on to another server of the test's, under a route that ends in `/`. */
export const proxy = (url) => (request, response, rest) => {
  const { method, headers, body } = request;
  const onward = http.request(`${url}/${rest}${new URL(request.url, url).search}`, { method, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  onward.on("error", () => response.destroy()).end(body);
};

/** A step that waits until the test calls `open`. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return Object.assign(() => opened, { open });
}

export async function startSite() {
  const routes = new Map();
  const requests = [];
  const server = http.createServer({ noDelay: true }, async (request, response) => {
    request.at = performance.now();
    request.path = new URL(request.url, "http://site").pathname;
    request.body = Buffer.concat(await request.toArray().catch(() => []));
    response.on("close", () => (request.wasCut = !response.writableEnded));
    requests.push(request);
    const prefixes = [...routes.keys()].filter((route) => route.endsWith("/") && request.path.startsWith(route));
    const route = routes.has(request.path) ? request.path : prefixes.sort((a, b) => b.length - a.length)[0];
    (routes.get(route) ?? reply("", { status: 404 }))(request, response, request.path.slice(route?.length));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    server,
    url: `http://127.0.0.1:${server.address().port}`,
    route: (route, handler) => void routes.set(route, handler),
    /** The requests to a path, with their `body`, and `wasCut` once they are over. */
    requests: (route) => requests.filter((request) => request.path === route),
    close: () => server.close().closeAllConnections(),
  };
}
