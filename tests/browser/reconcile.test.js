// One request, seen by a browser and by what lies behind it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkChain } from "../support/chain.js";
import { run } from "../support/firstink.js";
import { startNginx } from "../support/nginx.js";
import { startTracer } from "../support/otel.js";
import { CHAT, assertFields, inBrowsers } from "../support/rig.js";
import { DONE, words } from "../support/site.js";

const STEPS = [200, ...words("word ".repeat(50), 30), DONE];

inBrowsers(
  "reconciliation",
  (rig) => {
    test("two edges around nginx name the hop that holds the stream back, and the answer replays", (context) => {
      rig.script(CHAT, STEPS);
      return checkChain(context, rig, rig.site.url, {});
    });

    test("with no edge, the kit, nginx's log and a span make one waterfall that says something buffers", async (context) => {
      const [nginx, server] = [await startNginx(rig.site.url), startTracer(rig.collector, "vllm")];
      context.after(nginx.stop);
      rig.script(CHAT, STEPS);
      await rig.open({ attributes: 'data-traceparent="/v1/"' });
      await rig.browser.goto(`${nginx.url}/passed/app`);
      await rig.run(() => firstink.ready);
      await rig.send(undefined, `/held${CHAT}`);
      const { id } = await rig.record();

      const attributes = {
        "gen_ai.latency.time_to_first_token": 0.2,
        "gen_ai.latency.time_in_queue": 0.05,
        "gen_ai.latency.time_in_model_prefill": 0.15,
      };
      server.span("llm_request", {
        parent: rig.site.requests(CHAT)[0].headers.traceparent,
        from: Date.now() - 3000,
        ms: 1700,
        attributes,
      });
      await server.flush();
      assert.equal(run("import", nginx.log, "--db", rig.collector.db).status, 0);

      const waterfall = await rig.collector.waterfall(id, 3);
      assertFields(waterfall, {
        dominant: "transit",
        "ms.transit": [1400, 3000],
        "ms.queue": 50,
        "ms.prefill": 150,
        "ms.network": undefined,
      });
      const { stdout } = run("diagnose", "--db", rig.collector.db, "--request", id);
      context.diagnostic(`\n${stdout}`);
      assert.match(stdout, /seen by the browser, nginx, the server.*transit +\d+\.\d +\d+% +█{20}/s);
      assert.match(
        stdout,
        /Something between the server and the browser buffers the stream.*nginx had the response's headers.*not a first token/s,
      );
    });
  },
  { engines: ["chromium"] },
);
