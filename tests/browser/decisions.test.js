// The dashboard's views, comparisons, SLOs and routing, and files that are dropped on it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNoViolation } from "../support/axe.js";
import { startFirstink } from "../support/firstink.js";
import { inLab } from "../support/lab.js";
import { waiting } from "../support/people.js";
import { until } from "../support/processes.js";
import { settings } from "../support/settings.js";

const DAY_MS = 86_400_000;

/** Yesterday `quick` answered in 300 ms, and today `deep` in 4 s. */
const traffic = () =>
  Array.from({ length: 200 }, (_, n) => {
    const [model, ms, days] = n % 2 ? ["quick", 300, 1] : ["deep", 4000, 0];
    const marks = { first_token_ms: ms, first_paint_ms: ms, total_ms: ms + 2000, tokens_per_s: 40 };
    return { id: `r${n}`, vantage: "probe", surface: "chat", model, ...marks, time: Date.now() - days * DAY_MS };
  });

inLab("decisions on the dashboard", (lab, { engine }) => {
  async function serve(context) {
    const collector = await startFirstink("serve", settings());
    context.after(collector.stop);
    lab.url = collector.url;
    return collector;
  }

  test("it shows the SLOs, a view, a comparison and a route", async (context) => {
    await (await serve(context)).post("/v1/records", traffic());
    await lab.goto("#/dashboard", ".slos");
    await lab.says(".slos tbody", /chat\s+Broken\s+First paint within 500 ms for 99% in 30d\s+50.0%.*200\s+0/s);
    await lab.browser.click(".tabs [href^='#/explore']");
    await lab.says(".trend .clear", /\+3.70 s/);
    await lab.set("[name=view]", "long-text");
    await lab.says(".summary", /Tokens a second.*First token to end 2.00 s.*Succeeded 100.0%/is);
    await lab.set("[name=view]", "batch");
    await lab.set("[name=compare]", "against:model=deep");
    await lab.says(".trend", /Comparison.*quick.*−3.70 s/is);
    await lab.set("[name=compare]", "split:");
    await lab.says(".trend", /before\s+2.30 s.*100.*after\s+6.00 s.*100/s);
    await lab.browser.click(".tabs [href^='#/routing']");
    await until("the surfaces", () => lab.run(() => document.querySelector("[name=surface] [value=chat]") !== null));
    await lab.set("[name=surface]", "chat");
    await lab.set("[name=candidates]", "deep,quick");
    await lab.says(".decision", /^Fall back to quick/);
    if (engine === "chromium") await assertNoViolation(lab, "decisions");
  });

  test("routing and the diagnosis have their own metrics and budgets, and a bad budget can be corrected", async (context) => {
    await (await serve(context)).post("/v1/records", traffic());
    await lab.goto("#/dashboard?candidates=deep,quick&budget-ms=1000&metric=tokens_per_s", ".decision");
    await lab.says(".decision", /^Fall back to quick/);
    await lab.set("[name=route-budget-ms]", "-5");
    await lab.says(".notice", /"-5" is not a number of milliseconds/);
    await lab.shown("[name=route-budget-ms]");
    await lab.set("[name=route-budget-ms]", "9000");
    await lab.says(".decision", /^Use deep/);
    await lab.browser.click(".tabs [href^='#/overview']");
    await lab.says(".chips", /^Metric: Tokens a second$/);
    await lab.browser.click(".chip");
    await lab.says(".diagnosis .standing", /^Slow$/);
  });

  test("it counts the people who gave up, and marks a percentile that is only a lower bound", async (context) => {
    const people = (variant, leaving) =>
      Array.from({ length: 100 }, (_, n) => ({
        id: `${variant}${n}`,
        variant,
        ...(n < leaving ? waiting(Infinity, 8000) : waiting(400 + n, 8000)),
      }));
    await (await serve(context)).post("/v1/beacon", [...people("a", 30), ...people("b", 2)]);
    await lab.goto("#/dashboard", ".summary");
    await lab.says(".summary", /≥\s8.00 s.*16.0%/s);
    await lab.says(".diagnosis", /variant a/);
  });

  test("a dropped file is decoded as the command line decodes it", async (context) => {
    await serve(context);
    await lab.goto("#/dashboard", ".welcome");
    const sheet = "model,ttft_ms\ncafé,5";
    await lab.drop({
      "wide.csv": [...Buffer.from(`\ufeff${sheet}`, "utf16le")],
      "old.csv": [...Buffer.from(sheet, "latin1")],
    });
    await lab.says(".dropped", /wide.csv: 1 record.*line 2: `model` is garbled. Save the file as UTF-8.$/s);
  });

  test("a dropped file is analysed in the page, and the collector gets none of it", async (context) => {
    const collector = await serve(context);
    await lab.goto("#/dashboard", ".welcome");
    const sheet = `Results\nEngine;Latency\n${Array.from({ length: 21 }, (_, n) => `<img src=x>;1,${10 + n}`).join("\n")}`;
    await lab.drop({ "runs.csv": sheet });
    await lab.says(".dropped", /runs.csv cannot be used: .*the column map first_token_ms=COLUMN/);
    await lab.browser.type("[name=map]", "first_token_ms=Latency:s,model=Engine");
    await lab.drop({ "runs.csv": sheet, "again.csv": sheet, "bad.csv": "Engine,Latency\nm,soon" });
    await lab.says(
      ".dropped",
      /runs.csv: 21 records.*again.csv: 21 records, of which 21 are in another.*bad.csv cannot be used: line 2/s,
    );
    await lab.browser.click(".analyse");
    await lab.says("[data-figure=p50]", /1.20 s/);
    assert.match(await lab.text(".source-note"), /runs.csv, again.csv/);
    await lab.browser.click(".tabs [href^='#/routing']");
    await lab.says(".estimates tbody", /^<img src=x>/);
    await lab.browser.click(".tabs [href^='#/requests']");
    await lab.shown(".request");
    await lab.browser.click(".request");
    await lab.says(".waterfall .headline", /1.30 s/);
    await lab.browser.click(".waterfall form > button");
    await lab.browser.click(".source-note a:last-child");
    await lab.shown(".welcome");
    assert.deepEqual(collector.stored("probe"), []);
  });

  test("a file that is dropped again with another map takes its own place, and each file can be removed", async (context) => {
    await serve(context);
    await lab.goto("#/files", ".drop");
    const shows = async (figures) => {
      await lab.browser.click(".analyse");
      await lab.says(".summary dl", figures);
      await lab.browser.click(".tabs [href^='#/files']");
      await lab.shown(".open-files");
    };
    await lab.set("[name=map]", "first_token_ms=Latency:ms");
    await lab.drop({ "a.csv": "Latency\n2" });
    await lab.shown(".open-files");
    await shows(/p50\s+2 ms.*n\s+1\s/s);
    await lab.set("[name=map]", "first_token_ms=Latency:s");
    await lab.drop({ "a.csv": "Latency\n2", "b.csv": "Latency\n4" });
    await lab.says(".dropped", /a.csv: 1 record, in the place of the earlier file.*b.csv/s);
    assert.deepEqual(await lab.texts(".open-files tbody th"), ["a.csv", "b.csv"]);
    await shows(/p50\s+3.00 s.*n\s+2\s/s);

    // The files stay while the person is in the lab.
    await lab.browser.click(".masthead [href='#/lab']");
    await lab.shown(".stage");
    await lab.run(() => history.back());
    await lab.shown(".open-files");
    await lab.browser.click("[aria-label='Remove a.csv']");
    await lab.says(".open-files tbody", /^b.csv/);
    await shows(/p50\s+4.00 s.*n\s+1\s/s);
  });
});
