// The probe's page of results.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { assertNoViolation } from "../support/axe.js";
import { launch } from "../support/browser.js";
import { Lab } from "../support/lab.js";
import { scratch } from "../support/processes.js";
import { probe, startProvider } from "../support/provider.js";
import { reply } from "../support/site.js";

test("it has a dot for each call, loads nothing, fits a phone, and keeps a model's name as text", async (context) => {
  const [provider, file, name] = [await startProvider(context), `${scratch()}/run.html`, "<img/src=x>"];
  const flags = "--experiments cold_warm cache_break --sizes 900 --cold-n 2 --warm-n 3 --cache-break-n 1 --html";
  await probe(`run --base-url ${provider.base} --models m ${name} ${flags}`, [file]);
  provider.route("/run.html", reply(fs.readFileSync(file)));
  const browser = await launch("chromium");
  context.after(browser.close);
  await browser.devtools("Emulation.setDeviceMetricsOverride", {
    width: 390,
    height: 800,
    deviceScaleFactor: 1,
    mobile: false,
  });
  await browser.goto(`${provider.url}/run.html`);
  const seen = await browser.run(() => ({
    dots: document.querySelectorAll("circle").length,
    loaded: performance.getEntriesByType("resource").length + document.images.length,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    key: document.querySelector(".key:last-child").textContent,
  }));
  assert.deepEqual(seen, { dots: 20, loaded: 0, overflow: 0, key: `${name}, warm` });
  await assertNoViolation(new Lab(browser, provider.url), "the results");
});
