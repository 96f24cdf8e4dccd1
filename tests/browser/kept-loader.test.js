// People paste the loader into their pages, so that of each release must work with every later collector.

import fs from "node:fs";
import { test } from "node:test";
import { CHAT, assertFields, assertRising, inEachEngine } from "../support/rig.js";
import { DONE, words } from "../support/site.js";
import { serveSocket } from "../support/sockets.js";

const LOADER = fs.readFileSync(new URL("../kept/loader-be74320.txt", import.meta.url), "utf8");

inEachEngine("the loader of be74320", (rig) => {
  const open = (attributes) =>
    rig.open({ head: `<script data-endpoint="${rig.collector.url}" ${attributes}>${LOADER}</script>` });

  test("reports an answer over fetch", async () => {
    rig.script(CHAT, [200, ...words("From an old tag."), DONE]);
    await open('data-surface="pasted"');
    await rig.ask("A question");
    const record = await rig.collector.find(({ surface }) => surface === "pasted");
    assertFields(record, { outcome: "completed", content_chars: 16, lead_ms: [0, 500], wait_ms: [195, 1000] });
    assertRising(record, "first_content_ms", "first_paint_ms", "last_paint_ms");
  });

  test("loads the taps that it names, and reports an answer on a socket", async (context) => {
    const event = (delta) => JSON.stringify({ type: "response.output_text.delta", delta });
    serveSocket(context, rig.site, [200, ...words("On a socket.", 30, event), '{"type":"response.completed"}']);
    await open('data-surface="socket" data-transports="xhr eventsource websocket"');
    await rig.ask("A question", () => {
      const bubble = chat.add();
      const socket = new WebSocket(`ws://${location.host}/live`);
      socket.onopen = () => socket.send("question");
      socket.onmessage = ({ data }) => bubble.append(JSON.parse(data).delta ?? "");
    });
    const record = await rig.collector.find(({ surface }) => surface === "socket");
    assertFields(record, { outcome: "completed", content_chars: 12, wait_ms: [195, 1500] });
  });
});
