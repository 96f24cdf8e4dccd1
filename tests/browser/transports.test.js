// XMLHttpRequest, EventSource, WebSocket and workers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { WebSocketServer } from "ws";
import { installPackage } from "../support/package.js";
import { sleep, until } from "../support/processes.js";
import { CHAT, OTHER, assertFields, assertRising, inEachEngine } from "../support/rig.js";
import { DONE, content, folder, gate, reply, sse, words } from "../support/site.js";

const installed = installPackage();
const MARKS = ["first_chunk_ms", "first_content_ms", "first_paint_ms", "last_token_ms", "last_paint_ms"];

inEachEngine("other transports", (rig) => {
  test("XMLHttpRequest: an answer, an abort and a refusal; other requests make no record", async () => {
    rig.script(OTHER, [200, ...words("Over the old way.", 150), DONE], { headers: { "x-request-id": "x-1" } });
    rig.script(CHAT, [content("Never ending"), gate()]);
    await rig.open();
    await rig.send(
      async (...urls) => {
        const bubble = chat.add();
        for (const url of [...urls, "/api/chat", "/pages/chat.css"]) {
          const request = new XMLHttpRequest();
          request.open("POST", url);
          request.onprogress = () => {
            if (url == urls[1]) return setTimeout(() => request.abort(), 50);
            if (url == urls[0])
              bubble.textContent = [...request.responseText.matchAll(/"content":"(.*?)"/g)]
                .map((match) => match[1])
                .join("");
          };
          await new Promise((resolve) => ((request.onloadend = resolve), request.send("{}")));
        }
      },
      OTHER,
      CHAT,
    );
    const [answer, aborted, refused] = await rig.records(3);
    assertFields(answer, {
      outcome: "completed",
      request_id: "x-1",
      content_chars: 17,
      lead_ms: [0, 500],
      first_content_ms: [195, 600],
    });
    assertRising(answer, ...MARKS);
    assertFields(aborted, { outcome: "aborted", content_chars: 12 });
    assertFields(refused, { outcome: "error", status: 404 });
  });

  test("EventSource: named events make a record, notifications do not", async () => {
    const named = (json) => `event: ${json.type}\n${sse(json)}`;
    const text = (text) => named({ type: "content_block_delta", delta: { text } });
    rig.script(OTHER, [200, ...words("Named events here.", 150, text), named({ type: "message_stop" })]);
    rig.script("/news", [sse({ unread: 1 })]);
    await rig.open();
    await rig.send((url) => {
      const [bubble, source, news] = [chat.add(), new EventSource(url), new EventSource("/news")];
      news.onmessage = () => news.close();
      source.addEventListener("content_block_delta", ({ data }) => bubble.append(JSON.parse(data).delta.text));
      if (!(source instanceof EventSource && EventSource.CLOSED == 2)) throw new Error("not an EventSource");
      return new Promise((resolve) => source.addEventListener("message_stop", () => resolve(source.close())));
    }, OTHER);
    const record = await rig.record();
    assertFields(record, { dialect: "anthropic", outcome: "completed", content_chars: 18, lead_ms: [0, 500] });
    assertRising(record, ...MARKS);
  });

  test("WebSocket: each question on one socket is a record, and a keep-alive does not restart the clock", async (context) => {
    const server = new WebSocketServer({ server: rig.site.server });
    context.after(() => server.clients.forEach((client) => client.terminate()));
    server.on("connection", (client) =>
      client.on("message", async (message) => {
        if (!`${message}`.includes("question")) return client.send('{"type":"pong"}');
        await sleep(500);
        for (const delta of ["On a ", "socket."])
          await sleep(150, client.send(JSON.stringify({ type: "response.output_text.delta", delta })));
        client.send('{"type":"response.completed"}');
      }),
    );
    await rig.open();
    await rig.run(
      () => new Promise((resolve) => ((window.socket = new WebSocket(`ws://${location.host}/live`)).onopen = resolve)),
    );
    await rig.run(() => window.socket.send('{"type":"hello"}'));
    for (const count of [1, 2]) {
      await rig.send(() => {
        const bubble = chat.add();
        window.socket.onmessage = ({ data }) => bubble.append(JSON.parse(data).delta ?? "");
        window.socket.send('{"type":"question"}');
        setTimeout(() => window.socket.send('{"type":"ping"}'), 300);
        setTimeout(() => window.socket.send('{"type":"seen"}'), 620);
      });
      const record = (await rig.records(count)).at(-1);
      assertFields(record, {
        route: "/live",
        outcome: "completed",
        content_chars: 12,
        first_content_ms: [495, 900],
        lead_ms: [0, 500],
      });
      assertRising(record, ...MARKS);
    }
  });

  test("every transport is tapped before the app's first line, `transports` narrows them, and stop() puts them back", async () => {
    const current =
      "[fetch, XMLHttpRequest.prototype.open, XMLHttpRequest.prototype.send, EventSource, WebSocket.prototype.send]";
    const before = `<script>{ const current = () => ${current}, before = current();
      window.changed = () => current().map((now, index) => now !== before[index]); }</script>`;
    for (const [attributes, expected] of [
      ["", [true, true, true, true, true]],
      ['data-transports="WebSocket"', [true, false, false, false, true]],
    ]) {
      await rig.open({ head: `${before}${rig.tag(attributes)}<script>window.atStart = changed()</script>` });
      assert.deepEqual(await rig.run(() => window.atStart), expected);
      assert.deepEqual(await rig.run(() => (firstink.stop(), window.changed())), Array(5).fill(false));
    }
  });

  test("in a worker the network is measured, and the paint is missing with its reason", async () => {
    rig.script(CHAT, [100, ...words("Off the main thread."), DONE]);
    rig.site.route("/firstink/", folder(installed));
    const worker = `import { init } from "/firstink/dist/index.js";
      import { xhr } from "/firstink/dist/xhr.js";
      const ink = init({ endpoint: "${rig.collector.url}", labels: { surface: "worker" }, transports: [xhr] });
      await (await fetch("${CHAT}", { method: "POST" })).text();
      const turn = ink.start({ labels: { route: "by-hand" } });
      turn.content("Hi");
      turn.end();`;
    rig.site.route("/worker.js", reply(worker, { type: "text/javascript" }));
    await rig.open({
      head: '<script>window.worker = new Worker("/worker.js", { type: "module" })</script>',
      ready: false,
    });
    const stored = () => rig.collector.stored().filter(({ surface }) => surface === "worker");
    await until("two records", () => stored().length === 2);
    assertFields(stored()[0], {
      route: CHAT,
      content_chars: 20,
      first_content_ms: [95, 600],
      "missing.first_paint_ms": "no_document",
    });
    assertFields(stored()[1], { route: "by-hand", content_chars: 2 });
  });
});
