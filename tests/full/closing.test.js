// A person closes the tab in the middle of an answer, many times over. A browser may cancel what the
// page sends as it goes, so one try proves little.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/processes.js";
import { CHAT, inEachEngine } from "../support/rig.js";
import { content, gate } from "../support/site.js";

const TABS = 40;

inEachEngine("closing the tab", (rig) => {
  test(`each of ${TABS} people is counted once`, async (context) => {
    const { command } = rig.browser;
    const first = await command("GET", "/window");
    // In WebKit a new tab is hidden, and never paints.
    const type = rig.engine === "webkit" ? "window" : "tab";
    rig.script(CHAT, [content("Tides turn"), gate()]);
    for (let count = 0; count < TABS; count++) {
      await command("POST", "/window", await command("POST", "/window/new", { type }));
      await rig.open();
      await rig.send((url) => void chat.ask(url).catch(() => {}));
      await until("the text", () => rig.run(() => document.body.innerText.includes("Tides")));
      await command("DELETE", "/window");
      await command("POST", "/window", { handle: first });
    }
    const outcomes = () => rig.collector.stored().map(({ outcome }) => outcome);
    await until("all records", () => outcomes().length >= TABS).finally(() =>
      context.diagnostic(`${rig.engine}: ${outcomes().length} of ${TABS} arrived`),
    );
    assert.deepEqual(outcomes(), Array(TABS).fill("abandoned"));
  });
});
