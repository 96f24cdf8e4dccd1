// first_paint_ms against the pixels of the screen, beside the usual double requestAnimationFrame.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { median, percentile } from "../support/figures.js";
import { ROOT, sleep, start, stop, until } from "../support/processes.js";
import { CHAT, inEachEngine } from "../support/rig.js";
import { DONE, content, reply } from "../support/site.js";

const ANSWERS = 40;

/** A paint whose poll was late by more than this says nothing about the kit. */
const MAX_POLL_GAP_MS = 5;

const STYLE = "<style>.answer { color: #f00; font: bold 60px/80px sans-serif }</style>";

/** Runs in the page: how far the system's monotonic clock is ahead of the page's. */
async function calibrate() {
  let [low, high] = [-Infinity, Infinity];
  for (let n = 0; n < 100; n++) {
    const sent = performance.now();
    const system = Number(await (await window.nativeFetch("/time", { cache: "no-store" })).text());
    [low, high] = [Math.max(low, system - performance.now()), Math.min(high, system - sent)];
  }
  return (low + high) / 2;
}

/** Runs in the page: one answer into a skeleton. When busy, tasks of 50 ms run back to back. */
async function answerOnce(url, isBusy) {
  let isOver = false;
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => isOver || (chat.block(50), port2.postMessage(0));
  document.querySelector("#log").replaceChildren();
  const skeleton = chat.add("<p>Typing…</p>");
  await chat.sleep(80);
  if (isBusy) port2.postMessage(0);

  let secondFrame;
  await chat.ask(url, (textContent) => {
    skeleton.replaceWith(Object.assign(document.createElement("p"), { className: "answer", textContent }));
    secondFrame = new Promise((resolve) =>
      requestAnimationFrame(() => requestAnimationFrame(() => resolve(performance.now()))),
    );
  });
  const doubleFrameAt = await secondFrame;
  isOver = true;
  await firstink.flush();
  return {
    doubleFrameAt,
    kitAt: performance.getEntriesByName("firstink:first_paint")[0].startTime,
    method: records.at(-1).paint_method,
  };
}

const summary = (errors) => [0.05, 0.5, 0.95].map((share) => percentile(errors, share).toFixed(1)).join(" / ");

inEachEngine("first paint", (rig) => {
  for (const load of ["idle", "busy"]) {
    test(`nine in ten lie within -50 to +10 ms of the screen, ${load}`, async (context) => {
      rig.site.route("/time", (...args) => reply(`${Number(process.hrtime.bigint()) / 1e6}`)(...args));
      rig.script(CHAT, [() => sleep(150 + Math.random() * 100), content("HHHH"), 300, DONE]);
      await rig.open({ body: `${STYLE}<script>chat.add('<p class="answer">HHHH</p>')</script>` });
      await sleep(1000);
      const program = path.join(ROOT, "tests/support/pixel-watcher.js");
      const watcher = await start(process.execPath, [program, rig.browser.framebuffer], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      context.after(() => stop(watcher));
      let lines = "";
      watcher.stdout.on("data", (text) => (lines += text));
      await until("the watcher", () => lines);
      const offset = await rig.run(calibrate);

      const paints = [];
      for (let n = 0; n < ANSWERS; n++) {
        lines = "";
        const paint = await rig.run(answerOnce, CHAT, load === "busy");
        const [at, gap] = (await until("red pixels", () => lines)).split(/\s/).map(Number);
        if (gap <= MAX_POLL_GAP_MS) paints.push({ ...paint, screenAt: at - gap / 2 - offset });
      }
      const [kit, usual] = ["kitAt", "doubleFrameAt"].map((key) => paints.map((paint) => paint[key] - paint.screenAt));
      const within = kit.filter((error) => error >= -50 && error <= 10).length;
      const methods = [...new Set(paints.map(({ method }) => method))];
      context.diagnostic(
        `${rig.engine}, ${load}, ${methods}: ${within} of ${kit.length} within; p5 / p50 / p95: kit ${summary(kit)}, double rAF ${summary(usual)}`,
      );

      assert.ok(kit.length >= ANSWERS * 0.75, "the machine is too busy to watch its screen");
      assert.ok(within >= kit.length * 0.9);
      if (rig.engine === "chromium") assert.ok(methods.includes("element_timing") && median(kit.map(Math.abs)) < 8);
    });
  }
});
