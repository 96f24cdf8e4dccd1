// A model server whose times are known: it notes when it read each request and when it wrote the first token.

import { once } from "node:events";
import http from "node:http";
import { DONE, sse } from "../../tests/support/site.js";

const TOKENS = 100;
const GAP_MS = 25;

/** In Unix ms, with a fraction. */
const now = () => performance.timeOrigin + performance.now();

export async function startServer() {
  /**
   * By the response's id, and by any id that the request came with.
   * @type {Map<unknown, { read: number, written: number }>}
   */
  const times = new Map();
  let count = 0;
  const server = http.createServer({ noDelay: true, keepAliveTimeout: 60_000 }, (request, response) => {
    const [read, id] = [now(), `chatcmpl-${count++}`];
    const event = (/** @type {object} */ more) =>
      sse({ id, object: "chat.completion.chunk", created: 1, model: "scripted", ...more });
    const token = Buffer.from(event({ choices: [{ index: 0, delta: { content: " word" }, finish_reason: null }] }));
    const usage = { prompt_tokens: 40, completion_tokens: TOKENS, total_tokens: 40 + TOKENS };
    const write = (/** @type {number} */ left) => {
      if (left === 0) return void response.end(event({ choices: [], usage }) + DONE);
      // Corked by hand, the write is made now and not after the other timers that are due.
      response.cork();
      response.write(token);
      if (left === TOKENS) {
        const both = { read, written: now() };
        times.set(id, both).set(request.headers["x-request-id"], both);
      }
      response.uncork();
      setTimeout(write, GAP_MS, left - 1);
    };
    request.resume();
    response.writeHead(200, { "content-type": "text/event-stream" });
    setTimeout(write, 200 + ((count * 137) % 600), TOKENS);
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}`, times, close: () => server.close().closeAllConnections() };
}
