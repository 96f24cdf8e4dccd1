// What the kit costs a page, each figure beside its peer from the same run. `.ci/full speed` runs it.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { median } from "../tests/support/figures.js";
import { ROOT } from "../tests/support/processes.js";
import { CHAT, inEachEngine } from "../tests/support/rig.js";
import { DONE, content, folder } from "../tests/support/site.js";

/** These give a page a clock that is finer than a millisecond. */
const ISOLATED = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

inEachEngine("the kit's speed", (rig) => {
  test("turn.chunk against TextDecoder, eventsource-parser and JSON.parse", async (context) => {
    for (const dir of ["bench", "node_modules"]) rig.site.route(`/${dir}/`, folder(path.join(ROOT, dir)));
    await rig.open({
      headers: ISOLATED,
      body: '<script type="module">window.parse = import("/bench/parse.js")</script>',
    });
    const times = await rig.run(async () => (await window.parse).compare());
    const [peer, kit] = [median(times.peer), median(times.kit)];
    // Round by round, because a shared machine changes its speed from second to second.
    const ratio = median(times.peer.map((ns, round) => ns / times.kit[round]));
    context.diagnostic(
      `${rig.engine}: ${kit.toFixed(0)} ns a chunk against ${peer.toFixed(0)}: ${ratio.toFixed(2)} times as fast`,
    );
    if (rig.engine === "chromium") assert.ok(ratio >= 2);
  });

  test("from calling fetch to reading the first chunk, with the tap and without", async (context) => {
    rig.script(CHAT, [content("Hello"), 10, DONE]);
    await rig.open({ headers: ISOLATED });
    const times = await rig.run(async (url) => {
      const times = { native: [], tapped: [] };
      for (let n = 0; n < 200; n++) {
        for (const [name, send] of Object.entries({ native: window.nativeFetch, tapped: fetch })) {
          const from = performance.now();
          const reader = (await send(url, { method: "POST" })).body.getReader();
          await reader.read();
          times[name].push(performance.now() - from);
          while (!(await reader.read()).done);
          await (n % 20 ? chat.sleep(20) : firstink.flush());
        }
      }
      return times;
    }, CHAT);
    const [native, tapped] = [median(times.native), median(times.tapped)];
    context.diagnostic(
      `${rig.engine}: ${tapped.toFixed(2)} ms against ${native.toFixed(2)}: adds ${(tapped - native).toFixed(2)} ms`,
    );
    assert.ok(tapped - native <= 1);
  });

  if (rig.engine !== "chromium") return;

  test("main-thread time of a page that renders 1,000 chunks, with the kit and without", async (context) => {
    const { devtools } = rig.browser;
    const busyMs = async () =>
      (await devtools("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value * 1000;
    rig.script(CHAT, [...Array.from({ length: 1000 }, (_, n) => [content(`word${n % 97} `), 10]).flat(), DONE]);
    const times = { bare: [], measured: [] };
    for (let n = 0; n < 3; n++) {
      for (const [name, head] of Object.entries({ bare: "", measured: rig.tag() })) {
        await rig.open({ head, ready: !!head });
        await devtools("Performance.enable", { timeDomain: "threadTicks" });
        const before = await busyMs();
        await rig.send();
        const [record] = await rig.run(async () => (await chat.sending, await chat.sleep(1300), records));
        times[name].push((await busyMs()) - before);
        if (head) assert.ok(record.last_paint_ms >= record.last_token_ms, "the paint was followed to the end");
        await devtools("Performance.disable");
      }
    }
    const [bare, measured] = [median(times.bare), median(times.measured)];
    context.diagnostic(
      `chromium: ${measured.toFixed(0)} ms against ${bare.toFixed(0)}: adds ${(measured - bare).toFixed(0)} ms (${(measured / bare).toFixed(2)} times)`,
    );
  });
});
