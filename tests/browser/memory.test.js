// Memory does not grow with the number of answers, or with the length of one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CHAT, assertFields, inBrowsers } from "../support/rig.js";
import { DONE, content, reply } from "../support/site.js";

const KEEP_INSTANCE = `<script>{ const real = WebAssembly.instantiate;
  WebAssembly.instantiate = async (...args) => (window.wasm = await real(...args)); }</script>`;

inBrowsers("memory", (rig) => {
  /** Only Chromium tells the size of its JavaScript heap and buffers. */
  async function usage() {
    const wasm = await rig.run(() => {
      const exported = Object.values(window.wasm.instance.exports);
      return exported.reduce(
        (sum, part) => sum + (part.buffer?.byteLength ?? 0) + (part.grow && part.get ? part.length : 0),
        0,
      );
    });
    if (rig.engine !== "chromium") return { wasm, heap: 0 };
    const devtools = (cmd) => rig.browser.command("POST", "/goog/cdp/execute", { cmd, params: {} });
    for (let n = 0; n < 3; n++) await devtools("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await devtools("Runtime.getHeapUsage");
    return { wasm, heap: usedSize + backingStorageSize };
  }

  async function assertSteady(first, then) {
    rig.site.route("/v1/beacon", reply("{}"));
    await rig.open({ head: KEEP_INSTANCE + rig.tag('data-endpoint="/"') });
    await first();
    const before = await usage();
    await then();
    const after = await usage();
    assert.ok(
      after.wasm - before.wasm <= 65_536 && after.heap - before.heap < 500_000,
      JSON.stringify({ before, after }),
    );
  }

  test("stays as it is over 10,000 answers", async () => {
    const answer = (count) =>
      rig.run(
        async (count, event) => {
          const bubble = chat.add();
          for (let n = 0; n < count; n++) {
            const turn = firstink.start({ labels: { tenant: `t${n}` } });
            turn.chunk(event);
            bubble.textContent = `An answer ${n}`;
            turn.end();
            if (n % 100 == 99) await chat.sleep(1);
          }
          await firstink.flush();
          return records.splice(0).length;
        },
        count,
        content("An answer") + DONE,
      );
    await assertSteady(
      () => answer(1000),
      async () => assert.equal(await answer(10_000), 10_000),
    );
  });

  test("stays as it is over a stream of 60 MB", async () => {
    const piece = content("Some more of the text. ").repeat(1000);
    const read = (pieces) => async () => {
      rig.script(CHAT, [...Array(pieces).fill(piece), DONE]);
      await rig.run(async (url) => {
        const reader = (window.kept = await chat.post(url)).body.getReader();
        while (!(await reader.read()).done);
      }, CHAT);
      assertFields((await rig.flushed()).at(-1), { content_chars: pieces * 23_000, outcome: "completed" });
    };
    await assertSteady(read(100), read(530));
  });
});
