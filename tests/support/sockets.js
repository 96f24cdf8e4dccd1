// A WebSocket server with known timing, on a test's site.

import { WebSocketServer } from "ws";
import { sleep } from "./processes.js";

/**
 * Plays the next of `answers` for each message that holds "question". A number among its steps waits that
 * many milliseconds, a function is awaited with the socket, and anything else is sent.
 */
export function serveSocket(context, site, ...answers) {
  const server = new WebSocketServer({ server: site.server });
  context.after(() => server.clients.forEach((client) => client.terminate()));

  async function playNext() {
    for (const step of answers.shift()) {
      if (typeof step === "number") await sleep(step);
      else for (const client of server.clients) await (typeof step === "function" ? step(client) : client.send(step));
    }
  }
  server.on("connection", (client) => client.on("message", (data) => `${data}`.includes("question") && playNext()));
  return { playNext };
}
