// An incident on the dashboard. `.ci/full dashboard` does the same on 500,000 records, in both stores.

import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import { ENTER, TAB } from "../support/browser.js";
import { investigate, keyboard, mouse, serveIncident, writeIncident } from "../support/incident.js";
import { inLab } from "../support/lab.js";

inLab("an incident", (lab) => {
  let collector;
  before(async () => (collector = await serveIncident(writeIncident(16_000))));
  beforeEach(() => void (lab.url = collector.url));
  after(() => collector.stop());

  test("its onset, its cause and a waterfall are reached with the mouse alone", () =>
    investigate(lab, collector, mouse(lab)));

  test("and with the keyboard alone", () => investigate(lab, collector, keyboard(lab)));

  test("the diagnosis leads straight to the requests that it is about", async () => {
    await lab.goto("", ".affected");
    await lab.browser.click(".affected");
    await lab.shown(".request-list");
    const [since, ...filters] = await lab.texts(".chip");
    assert.match(since, /^Since .* UTC$/);
    assert.deepEqual(filters.sort(), ["region: eu-west", "release: 2.19"]);
  });

  test("a past hour is typed, and a value is searched for", async () => {
    const hour = (ago) => new Date(Date.now() - ago * 3_600_000).toISOString().slice(0, 13);
    const [since, until] = [hour(50), hour(49)];
    await lab.goto("#/explore", ".heat-map");
    await lab.browser.type("[name=since]", `${since.replace("T", " ")}:00${TAB}${until.replace("T", " ")}:00${ENTER}`);
    const [{ n }] = collector.ask("report", `--since=${since}:00Z`, `--until=${until}:00Z`);
    await lab.says("[data-figure=n] strong", new RegExp(`^${n}$`));
    await lab.browser.click(".chip");
    await lab.browser.type("[name=search]", `TEAM-299${ENTER}`);
    await lab.says(".chips", /^tenant: team-299$/);
    await lab.browser.type("[name=search]", "sou");
    await lab.says(".found", /^region\s+ap-south/);
    await lab.browser.click(".found a");
    await lab.says(".chips", /region: ap-south/);
  });
});
