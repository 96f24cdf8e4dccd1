// The demo's simulated week on every page: without sight, on a phone, and west of UTC.

import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import { assertNoViolation } from "../support/axe.js";
import { startFirstink } from "../support/firstink.js";
import { inLab } from "../support/lab.js";
import { until } from "../support/processes.js";

/** Each address with something that it shows. */
const VIEWS = {
  "overview?where=surface%3Dchat": ".onset",
  "explore?by=region&area=0_9e12_2500_inf": ".distinction",
  "requests?": ".request",
  "requests?request=simulated-7-0": ".waterfall .operations",
  "experiments?": ".patience path",
  "sources?": ".joins",
  "routing?candidates=simulated-deep&surface=chat": ".decision",
  "files?": ".drop",
};

inLab(
  "the simulated week",
  (lab, rig) => {
    let demo;
    before(async () => {
      demo = await startFirstink("demo");
      // The first question makes the week.
      await fetch(`${demo.url}/demo/week/slos`);
    });
    beforeEach(() => void (lab.url = demo.url));
    after(() => demo.stop());

    const open = (view, selector) => lab.goto(`#/${view}&source=week`, selector);

    test("an empty demo opens it, with its incident and its experiment, and stores none of it", async () => {
      await lab.goto();
      const loaded = await lab.run(() => performance.getEntriesByType("resource").map(({ name }) => name));
      assert.doesNotMatch(`${loaded}`, /dashboard|analyst/, "the lab loads only itself");
      await lab.browser.click(".masthead [href='#/dashboard']");
      await lab.shown(".causes");
      assert.match(await lab.text(".source-note"), /^Simulated week/);
      assert.deepEqual(await lab.texts(".causes .label"), ["release 2.19", "region eu-west"]);
      await lab.browser.click(".tabs [href^='#/experiments']");
      await lab.says(".conclusion", /^skeleton keeps more people than spinner.$/);
      await lab.browser.click(".source-note a");
      await lab.shown(".welcome pre");
      assert.deepEqual(demo.stored(), []);

      await lab.goto("#/chat", ".send");
      await lab.browser.click(".send");
      await lab.shown(".stored tbody tr");
      await lab.browser.click(".stored a");
      await lab.says("[data-figure=Requests] strong", /^1$/);
      await lab.browser.click(".tabs [href^='#/sources']");
      const joined = async () => (await lab.rows(".joins")).map((row) => row.split("|", 3).join(" "));
      await until("all joins", async () => `${await joined()}` === "browser 1 100%,edge · demo 1 100%,server 1 100%");
    });

    test("axe-core finds nothing on any page, and on a phone nothing is cut off or overlaps", async (context) => {
      for (const [view, selector] of Object.entries(VIEWS)) {
        await lab.browser.devtools("Emulation.clearDeviceMetricsOverride");
        await open(view, selector);
        await assertNoViolation(lab, view);
        await lab.onPhone(context);
        await assertNoViolation(lab, `${view} on a phone`);
        assert.deepEqual(await lab.run(outOfPlace), [], view);
      }
      await open("explore?", ".summary");
      await lab.browser.click("[name=search]");
      await lab.shown(".found a");
      await assertNoViolation(lab, "the search");
    });

    test("on a phone, a tap shows a chart's values", async (context) => {
      await lab.onPhone(context);
      await open("overview?", ".over-time");
      await lab.drag(".over-time .brush", [0.3, 0.5], [0.3, 0.5], "touch");
      await lab.says(".readout", /UTC\s+p50: \d+ ms\s+p95: [\d.]+ s\s+\d+ requests/);
      assert.deepEqual(await lab.texts(".chip"), []);
    });

    test("west of UTC, a chart and a table agree about the day, and long names can be told apart", async (context) => {
      await lab.browser.devtools("Emulation.setTimezoneOverride", { timezoneId: "America/Los_Angeles" });
      context.after(() => lab.browser.devtools("Emulation.setTimezoneOverride", { timezoneId: "" }));
      await lab.onPhone(context);
      const records = ["a", "b"].map((end, n) => ({
        id: end,
        vantage: "probe",
        model: `${"accounts/models/".repeat(10)}${end}`,
        time: Date.UTC(2025, 2, 5 + n, 2),
        first_token_ms: 500,
      }));
      await rig.collector.post("/v1/records", records);
      lab.url = rig.collector.url;
      await lab.goto("#/explore?by=model", ".groups");
      assert.deepEqual(await lab.texts(".trend tbody th"), ["2025-03-05", "2025-03-06"]);
      assert.match(await lab.text(".over-time .caption .hint"), /^5 Mar 2025 00:00 to 6 Mar 2025 06:00 UTC/);
      assert.deepEqual(await lab.run(outOfPlace), []);
    });
  },
  { engines: ["chromium"] },
);

/** Runs in the page. Returns the texts that reach past the screen or their own box, and the labels of an axis that overlap. */
function outOfPlace() {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const box = (element) => element.getBoundingClientRect();
  const isCut = (it) => box(it).right > innerWidth || it.scrollWidth > it.clientWidth + 1;
  const cut = shown(".dashboard :is(tbody th, td, .value, .legend, .name, .menu, .chip, .axis span)").filter(isCut);
  const ticks = shown(".axis span");
  const overlaps = (tick, next) => next?.parentNode === tick.parentNode && box(tick).right > box(next).left;
  return [...cut, ...ticks.filter((tick, index) => overlaps(tick, ticks[index + 1]))].map((it) => it.textContent);
}
