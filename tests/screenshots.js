// Takes screenshots of the app in Chromium, at 1440 and 390 px and in both themes.
// Usage: node tests/screenshots.js DIR [VIEW…]

import fs from "node:fs";
import path from "node:path";
import { launch } from "./support/browser.js";
import { startFirstink } from "./support/firstink.js";
import { Lab, pane } from "./support/lab.js";
import { sleep } from "./support/processes.js";

/**
 * Each brings the page into the state to look at.
 * @type {Record<string, (lab: Lab) => Promise<unknown>>}
 */
const VIEWS = {
  first: (lab) => lab.goto(),
  async lab(lab) {
    await lab.open({
      scenario: { reasoning_tokens: 200, stall_ms: 2500 },
      panes: ["spinner", "flow", "thinking"].map((name) => pane(name)),
    });
    await lab.play();
    await lab.set("[name=position]", 55);
  },
  async four(lab) {
    await lab.open({ panes: ["skeleton", "outline", "quick", "background"].map((name) => pane(name)) });
    await lab.browser.click("[value=Text]");
    await lab.browser.click("[value='Code and a table']");
    await lab.browser.click("[value=Panes]");
    await lab.play();
  },
  async waiting(lab) {
    await lab.open({
      scenario: { prompt_tokens: 120_000 },
      panes: [pane("skeleton"), pane("outline"), pane("placeholder"), pane("spinner", { is_warm: true })],
    });
    await lab.browser.click("[value=Text]");
    await lab.browser.click("[value^='中文']");
  },
  async code(lab) {
    await lab.goto();
    await lab.browser.click("[value=Look]");
    await lab.browser.click(".export");
  },
  async vote(lab) {
    await lab.goto("#/vote", ".ballot");
    const rows = Array.from(
      { length: 20 },
      (_, n) => `v${n},,p${n},t1,spinner,flow,${"ab"[n % 2]},${n < 5 ? "a" : "b"}`,
    );
    await lab.drop({ "votes.csv": ["id,time,voter,test,a,b,shown_first,felt_faster", ...rows].join("\n") });
    await lab.browser.click(".play");
    await lab.says(".play", /second/);
  },
  "what-if": (lab) => lab.goto("#/what-if", ".what-if"),
  async dashboard(lab) {
    await lab.goto("#/dashboard", ".sample");
    if (!(await lab.run(() => document.querySelector(".summary")))) await sleep(25_000);
    await lab.shown(".slowest");
  },
  groups: (lab) => lab.goto("#/dashboard?by=cache&where=surface%3Dsample", ".groups"),
  async waterfall(lab) {
    await lab.goto("#/dashboard", ".slowest");
    await lab.browser.click(".slowest a");
    await lab.shown(".waterfall .dominant");
  },
  async chat(lab) {
    await lab.goto("#/chat", ".send");
    await lab.browser.click(".send");
    await lab.records(1);
    await lab.shown(".stored tbody");
  },
};

const [dir, ...chosen] = process.argv.slice(2);
const [demo, browser] = [await startFirstink("demo"), await launch("chromium", { width: 1500, height: 1100 })];
const { devtools } = browser;
try {
  fs.mkdirSync(dir, { recursive: true });
  for (const [width, height] of [
    [1440, 900],
    [390, 844],
  ]) {
    await devtools("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    await devtools("Emulation.setScrollbarsHidden", { hidden: true });
    for (const view of chosen.length ? chosen : Object.keys(VIEWS)) {
      await VIEWS[view](new Lab(browser, demo.url));
      await browser.run(() => (scrollTo(0, 0), /** @type {HTMLElement} */ (document.activeElement).blur()));
      for (const value of ["light", "dark"]) {
        await devtools("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
        const clip = {
          x: 0,
          y: 0,
          width,
          height: await browser.run(() => document.documentElement.scrollHeight),
          scale: 1,
        };
        const { data } = await devtools("Page.captureScreenshot", { clip, captureBeyondViewport: true });
        fs.writeFileSync(path.join(dir, `${view}-${width}-${value}.png`), data, "base64");
      }
    }
  }
} finally {
  await browser.close();
  await demo.stop();
}
