// Asks a chat one question, many times over, in a real browser. Change `ask` to fit your page.
// Usage: node drive.js URL [RUNS]

import process from "node:process";
import { chromium } from "playwright-core";

/** @param {import("playwright-core").Page} page */
async function ask(page) {
  await page.getByRole("textbox").fill("Why is the sky blue?");
  await page.getByRole("button", { name: /send|ask/i }).click();
}

/** An app with a tag of its own names another collector. A build's records belong to the gate alone. */
function keepBeaconsHere() {
  const { fetch } = window;
  window.fetch = (url, options) => fetch(`${url}`.includes("/v1/beacon") ? "/__firstink/v1/beacon" : url, options);
}

const [url, runs = "20"] = process.argv.slice(2);
const browser = await chromium.launch(
  process.env.CHROME ? { executablePath: process.env.CHROME } : { channel: "chrome" },
);
try {
  const page = await browser.newPage();
  await page.addInitScript(keepBeaconsHere);
  await page.addInitScript("addEventListener('firstink:record', () => (window.isMeasured = true))");
  for (let run = 0; run < Number(runs); run++) {
    await page.goto(url);
    // A paint that comes before the kit's module is not measured.
    await page.evaluate("firstink.ready");
    await ask(page);
    await page.waitForFunction("window.isMeasured", null, { timeout: 120_000 });
    await page.evaluate("firstink.flush()");
  }
} finally {
  await browser.close();
}
