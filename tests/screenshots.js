// Takes screenshots of the app in Chromium, at 1440 and 390 px and in both themes. Own texts are also shown at 320 px.
// Usage: node tests/screenshots.js DIR [VIEW…]

import fs from "node:fs";
import path from "node:path";
import { launch } from "./support/browser.js";
import { startFirstink } from "./support/firstink.js";
import { Lab, pane } from "./support/lab.js";
import { CHINESE, HEADINGS, HEBREW, LONG_PROMPT } from "./support/texts.js";

const OWN_TEXTS = { hebrew: HEBREW, chinese: CHINESE, "long-prompt": { prompt: LONG_PROMPT, answer: HEADINGS } };

const withTexts = (texts) => async (lab) => {
  const panes = [pane("flow"), pane("thinking"), pane("spinner", { delay_ms: 300 }), pane("background")];
  await lab.open({ scenario: { reasoning_tokens: 20 }, texts, panes });
  await lab.browser.click("[value=Text]");
  await lab.play();
  await lab.set("[name=position]", 80);
};

/**
 * Each brings the page into the state to look at.
 * @type {Record<string, (lab: Lab) => Promise<unknown>>}
 */
const VIEWS = {
  async first(lab) {
    await lab.goto();
    await lab.shown(".measured[data-final]");
  },
  ...Object.fromEntries(Object.entries(OWN_TEXTS).map(([name, texts]) => [name, withTexts(texts)])),
  async timings(lab) {
    await lab.open({ panes: [pane("blank"), pane("spinner", { delay_ms: 1000 }), pane("thinking")] });
    await lab.browser.click("[value='demo/week/timings']");
    await lab.shown(".picks");
    await lab.browser.click(".picks [value=p95]");
    await lab.play();
  },
  async voter(lab) {
    await lab.open({ scenario: { tokens_per_s: 300 }, panes: [pane("spinner"), pane("flow")] }, "#/vote", ".ballot");
    // The collector cannot be reached, as on a static site.
    await lab.run(() => void (window.fetch = () => Promise.reject(new TypeError())));
    await lab.browser.click(".play");
    await lab.says(".play", /second/);
    await lab.browser.click(".play");
    await lab.shown("[value=first]");
    await lab.browser.click("[value=first]");
  },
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
  overview: (lab) => lab.goto("#/dashboard", ".slos"),
  async explore(lab) {
    await lab.goto("#/explore?source=week&by=region", ".heat-map");
    await lab.drag(".heat-map .brush", [0.84, 0.12], [0.99, 0.38]);
    await lab.shown(".distinction");
  },
  async search(lab) {
    await lab.goto("#/explore?source=week&since=24h&where=surface%3Dchat", ".heat-map");
    await lab.browser.type("[name=search]", "e");
    await lab.shown(".found a");
  },
  requests: (lab) => lab.goto("#/requests?source=week&sort=-time&where=region%3Deu-west", ".request"),
  async waterfall(lab) {
    await lab.goto("#/requests?source=week", ".request");
    await lab.browser.click(".request");
    await lab.shown(".waterfall .dominant");
  },
  experiments: (lab) => lab.goto("#/experiments?source=week", ".arm"),
  sources: (lab) => lab.goto("#/sources?source=week", ".joins"),
  async empty(lab) {
    await fetch(`${lab.url}/v1/beacon`, { method: "POST", headers: { origin: "https://app.example.com" } });
    await lab.goto("#/sources?source=collector", ".refused");
  },
  routing: (lab) =>
    lab.goto("#/routing?source=week&candidates=simulated-deep,simulated-quick&route-budget-ms=4000", ".decision"),
  async files(lab) {
    await lab.goto("#/files", ".drop");
    await lab.drop({
      "monday.csv": "model,ttft_ms\na,300",
      "tuesday.csv": "model,ttft_ms\na,400",
      "notes.csv": "a,b\n1,2",
    });
    await lab.shown(".dropped .problem");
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
  // The chat comes last, since its record fills the collector.
  for (const view of chosen.length ? chosen : Object.keys(VIEWS)) {
    for (const [width, height] of [[1440, 900], [390, 844], ...(view in OWN_TEXTS ? [[320, 640]] : [])]) {
      await devtools("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
      await devtools("Emulation.setScrollbarsHidden", { hidden: true });
      await VIEWS[view](new Lab(browser, demo.url));
      await browser.run(
        () => (scrollTo(0, 0), document.activeElement.matches("input") || document.activeElement.blur()),
      );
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
