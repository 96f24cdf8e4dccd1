// The dashboard on a week of 500,000 records in both stores, and an experiment with scripted visitors.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startShards } from "../support/clickhouse.js";
import { investigate, keyboard, mouse, serveIncident, writeIncident } from "../support/incident.js";
import { inLab } from "../support/lab.js";
import { dice } from "../support/people.js";
import { sleep, until } from "../support/processes.js";
import { CHAT } from "../support/rig.js";
import { DONE, words } from "../support/site.js";

const VISITORS = 90;
const ANSWER_MS = 1200;

/** The median of how long a visitor looks at each design before leaving. */
const PATIENCE_MS = { spinner: 900, skeleton: 2000 };

/** It shows the design that the kit gives its user. */
const PAGE = `<script>
  const user = new URLSearchParams(location.search).get("user");
  const design = firstink.variant(["spinner", "skeleton"], { unit: user });
  const WAITING = { spinner: '<p class="spinner">…</p>', skeleton: '<p class="skeleton" data-firstink-skeleton>▒▒▒▒</p>' };
  chat.onSend = () => {
    const bubble = chat.add(WAITING[design]);
    return chat.ask("${CHAT}", (answer) => answer && (bubble.textContent = answer));
  };
</script>`;

inLab("the dashboard at full size", (lab, rig) => {
  const file = writeIncident(500_000);

  for (const store of ["SQLite", "ClickHouse"]) {
    test(`an incident in ${store} is found with the mouse alone, and with the keyboard alone`, async (context) => {
      const db = store === "ClickHouse" ? (await startShards(context)).db : undefined;
      const collector = await serveIncident(file, db);
      try {
        lab.url = collector.url;
        await investigate(lab, collector, mouse(lab));
        await investigate(lab, collector, keyboard(lab));
      } finally {
        await collector.stop();
      }
    });
  }

  test("where visitors leave sooner under one design, the page Experiments names the other", async (context) => {
    rig.script(CHAT, [ANSWER_MS, ...words("Here is the answer."), DONE]);
    const { around } = dice(7);
    for (let user = 0; user < VISITORS; user++) {
      await rig.open({ body: PAGE, route: `/app?user=${user}` });
      await rig.browser.click("#send");
      const design = await rig.run(() => document.querySelector("#log p").className);
      const patienceMs = around(PATIENCE_MS[design], 0.4);
      await (patienceMs < ANSWER_MS ? sleep(patienceMs) : rig.flushed());
      await rig.browser.goto("about:blank");
    }
    await until("all records", () => rig.collector.stored().length === VISITORS);
    await lab.goto("#/experiments", ".arm");
    context.diagnostic((await lab.texts(".against, .arm")).join("\n").replaceAll(/\n+/g, " "));
    assert.equal(await lab.text(".conclusion"), "skeleton keeps more people than spinner.");
    assert.deepEqual(await lab.texts(".warning"), []);
  });
});
