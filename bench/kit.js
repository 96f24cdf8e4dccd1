// What the kit costs a chunk, each figure beside its peer from the same run. `.ci/full speed` runs it.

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
});
