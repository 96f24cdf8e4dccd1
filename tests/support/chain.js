// A page, an edge, nginx, a second edge and a model, one behind the other.

import assert from "node:assert/strict";
import { startEdge } from "./firstink.js";
import { Lab } from "./lab.js";
import { startNginx } from "./nginx.js";
import { assertFields } from "./rig.js";

/** Asks through a healthy nginx and through one that gzips, and replays the second answer. */
export async function checkChain(context, rig, modelUrl, request) {
  const inner = await startEdge(context, modelUrl, rig.collector, ["--hop", "model"]);
  const nginx = await startNginx(inner.url);
  context.after(nginx.stop);
  const outer = await startEdge(context, nginx.url, rig.collector, ["--hop", "front"]);
  async function ask(route) {
    await rig.open();
    await rig.send(
      async (url, body) => {
        const bubble = chat.add("<p>Typing…</p>");
        await chat.read(await chat.post(url, { body }), (answer) => (bubble.textContent = answer));
      },
      `${outer.url}/${route}/v1/chat/completions`,
      JSON.stringify(request),
    );
    await rig.run(() => chat.sending);
    const waterfall = await rig.collector.waterfall((await rig.record()).id, 3);
    context.diagnostic(`${route}: ${JSON.stringify(waterfall.ms)}`);
    assert.deepEqual(
      waterfall.records.map(({ hop }) => hop),
      [undefined, "front", "model"],
    );
    const wait = waterfall.records[0].wait_ms;
    assertFields({ sum: waterfall.segments.reduce((sum, { ms }) => sum + ms, 0) }, { sum: [wait - 0.3, wait + 0.3] });
    return waterfall;
  }

  const healthy = await ask("passed");
  assertFields(healthy.ms, { network: [0, 100], "hop:front": [0, 100] });
  assert.doesNotMatch(`${healthy.notes}`, /buffers/);

  const held = await ask("held");
  const [page, , { total_ms, first_token_ms }] = held.records;
  assertFields(held, {
    dominant: "hop:front",
    "ms.hop:front": [total_ms - first_token_ms - 100, total_ms - first_token_ms + 100],
  });
  assert.match(held.notes[0], /^Something between edge model and edge front buffers the stream/);

  const lab = new Lab(rig.browser, rig.collector.url);
  await lab.goto(`#/dashboard?request=${page.id}`, ".waterfall .dominant");
  assert.match(await lab.text(".waterfall .dominant th"), /^hop:front/);
  await rig.browser.click(".waterfall .play");
  await lab.shown(".stage");
  const [replayed] = await lab.play("#pane-A .solo");
  assertFields(replayed, {
    first_content_ms: [page.first_content_ms - 5, page.first_content_ms + 150],
    content_chars: page.content_chars,
  });
}
