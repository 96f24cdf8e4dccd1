// `import { init } from "firstink"`, from the packed tarball, with no bundler.

import assert from "node:assert/strict";
import { test } from "node:test";
import { installPackage } from "../support/package.js";
import { CHAT, assertFields, assertRising, inBrowsers } from "../support/rig.js";
import { DONE, content, folder, words } from "../support/site.js";

const installed = installPackage();

inBrowsers("the package", (rig) => {
  async function open(setUp, head = "") {
    rig.site.route("/firstink/", folder(installed));
    rig.script(CHAT, [100, ...words("From the package."), DONE]);
    head += `<script type="importmap">{"imports":{"firstink":"/firstink/dist/index.js"}}</script>
      <script type="module">import { init } from "firstink"; const endpoint = "${rig.collector.url}"; ${setUp}</script>`;
    await rig.open({ head });
  }

  test("init measures a fetch and sends the beacon", async () => {
    await open(`window.firstink = init({ endpoint, labels: { variant: "b", tags: { plan: "pro" } } });`);
    await rig.send();
    const [record] = await rig.flushed();
    assertFields(record, { variant: "b", tags: { plan: "pro" }, lead_ms: [0, 500] });
    assertRising(record, "first_feedback_ms", "first_content_ms", "first_paint_ms");
    assert.ok(
      rig.collector.stored().some(({ id }) => id === record.id),
      "flush waits for the collector",
    );
  });

  test("an answer by hand takes bytes or text, also before the module has loaded", async () => {
    await open(`window.firstink = init({ endpoint });
      const bytes = new TextEncoder().encode(${JSON.stringify(content("Early") + DONE)});
      const turn = firstink.start({ labels: { route: "bytes" } });
      turn.chunk(bytes);
      bytes.fill(0);
      turn.end();`);
    await rig.send(async () => {
      const turn = firstink.start({ labels: { model: "local" }, target: chat.add() });
      await chat.sleep(50);
      turn.reasoning("Hmm");
      for (const word of ["By ", "hand"]) {
        await chat.sleep(50);
        turn.content(word);
        document.querySelector("#log p").append(word);
      }
      turn.end({ outcome: "truncated", status: 200, usage: { input_tokens: 5, output_tokens: 3 } });
    });
    const [bytes, text] = await rig.records(2);
    assertFields(bytes, { route: "bytes", dialect: "openai-chat", outcome: "completed", content_chars: 5 });
    assertFields(text, { model: "local", outcome: "truncated", status: 200, input_tokens: 5, tokens_per_s: [5, 25] });
    assertRising(text, "first_reasoning_ms", "first_content_ms", "first_paint_ms");
  });

  for (const [name, setUp, withTag] of [
    ["called twice", "init({ endpoint }); window.firstink = init({ labels: { variant: 'second' } });"],
    [
      "after stop, as in React's strict mode",
      "init().stop(); window.firstink = init({ labels: { variant: 'second' } });",
    ],
    ["beside the script tag", "init({ labels: { variant: 'second' } });", true],
  ]) {
    test(`init ${name} makes one record`, async () => {
      await open(setUp, withTag ? rig.tag() : "");
      await rig.send();
      assert.deepEqual(
        (await rig.flushed()).map((record) => record.variant),
        ["second"],
      );
    });
  }
});
