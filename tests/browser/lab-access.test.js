// The lab without a mouse, without motion and without sight.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNoViolation } from "../support/axe.js";
import { DOWN, ENTER, ESCAPE, RIGHT, TAB } from "../support/browser.js";
import { startFirstink } from "../support/firstink.js";
import { SHORT, inLab, pane } from "../support/lab.js";
import { sleep, until } from "../support/processes.js";

const END = "\uE010";
const STRATEGIES = [
  ["blank", "spinner", "skeleton", "flow"],
  ["outline", "placeholder", "thinking", "quick"],
  ["background"],
];

inLab(
  "access to the lab",
  (lab) => {
    test("axe-core finds no violation in any strategy, waiting or done", async () => {
      for (const names of STRATEGIES) {
        const answer = "# Title\n\n- [a link](https://example.org)\n\n| a |\n|---|\n| `b` |";
        await lab.open({
          scenario: { ttft_ms: 200, reasoning_tokens: 60, tokens_per_s: 200 },
          texts: { answer },
          panes: names.map((name) => pane(name)),
        });
        await assertNoViolation(lab, `${names} waiting`);
        await lab.play();
        await assertNoViolation(lab, `${names} done`);
      }
    });

    test("nor in the settings, the dialog, the other pages or on a phone", async (context) => {
      const demo = await startFirstink("demo");
      context.after(demo.stop);
      await lab.goto("#/lab?s=damaged");
      for (const button of ["[value=Panes]", "[value=Text]", "[value=Look]", "[name=has_own_colours]", ".export"]) {
        await lab.browser.click(button);
        await assertNoViolation(lab, button);
      }
      await lab.goto("#/dashboard", ".welcome");
      await assertNoViolation(lab, "records");
      lab.url = demo.url;
      await lab.onPhone(context);
      for (const [page, selector] of Object.entries({
        lab: ".stage",
        vote: ".ballot",
        "what-if": ".what-if",
        chat: ".send",
      })) {
        await lab.goto(`#/${page}`, selector);
        if (page === "vote") {
          await lab.drop({ "votes.csv": "id,time,voter,test,a,b,shown_first,felt_faster\nv,,p,t,x,y,a,a" });
          await lab.shown(".tally");
        }
        await assertNoViolation(lab, page);
        assert.ok(await lab.run(() => document.documentElement.scrollWidth <= innerWidth), `${page} scrolls sideways`);
      }
    });

    test("Tab reaches every control, and the keys work them", async () => {
      await lab.open({ texts: SHORT, panes: [pane("spinner")] });
      const count = await lab.run(() => {
        window.unreached = new Set(
          [...document.querySelectorAll("a, button, input, select, textarea, summary, .stage")].filter((it) =>
            it.checkVisibility(),
          ),
        );
        addEventListener("focusin", ({ target }) => window.unreached.delete(target));
        return window.unreached.size;
      });
      await lab.browser.press(TAB.repeat(count));
      assert.deepEqual(await lab.run(() => [...window.unreached].map((it) => it.outerHTML)), []);

      await lab.tabTo("[name=strategy]");
      await lab.browser.press(DOWN);
      await lab.tabTo(".solo");
      await lab.browser.press(ENTER);
      assert.equal((await lab.records(1))[0].variant, "skeleton");
      await lab.browser.press(TAB + " ");
      await lab.shown("dialog pre");
      await lab.browser.press(ESCAPE);
      assert.equal(await lab.run(() => document.activeElement.className), "export");
      await lab.tabTo("[name=position]");
      await lab.browser.press(END);
      await lab.says(".pause", /Resume/);
      await lab.tabTo("[aria-label^='Time to first token']");
      await lab.browser.press(RIGHT);
      assert.equal(await lab.run(() => document.querySelector("[name=ttft_ms]").value), "550");
    });

    test("with reduced motion, no placeholder moves", async () => {
      for (const [preference, moves] of [
        ["no-preference", true],
        ["reduce", false],
      ]) {
        await lab.emulate("prefers-reduced-motion", preference);
        await lab.open({
          scenario: { ttft_ms: 60_000 },
          panes: ["spinner", "flow", "placeholder", "thinking"].map((name) => pane(name)),
        });
        await lab.browser.click(".play");
        const moving = await lab.run(() =>
          [...document.querySelectorAll(".stage")].map((it) => it.getAnimations({ subtree: true }).length > 0),
        );
        assert.deepEqual(moving, Array(4).fill(moves));
      }
    });

    test("a screen reader hears each state and the finished answer, once", async () => {
      await lab.open({
        scenario: { reasoning_tokens: 30 },
        texts: { answer: "One **bold** answer that comes in many tokens, one after the other." },
      });
      await lab.run(() => {
        window.heard = [];
        const listen = (changes) => {
          const regions = changes.map(({ target }) =>
            (target.closest ? target : target.parentElement)?.closest(
              "[aria-live], [role=status], [role=alert], [role=log], output",
            ),
          );
          for (const region of new Set(regions)) if (region?.textContent) window.heard.push(region.textContent.trim());
        };
        new MutationObserver(listen).observe(document.body, { subtree: true, childList: true, characterData: true });
      });
      await lab.play();
      assert.deepEqual(await lab.run(() => window.heard), [
        "Waiting for the answer",
        "Thinking",
        "Answering",
        "Finished. One bold answer that comes in many tokens, one after the other.",
      ]);
    });
  },
  { engines: ["chromium"] },
);

inLab("the lab's auto-scroll", (lab) => {
  test("follows the text, yields to the reader, and follows again from the end", async () => {
    const stage = () =>
      lab.run(() => {
        const { scrollTop, scrollHeight, clientHeight } = document.querySelector(".stage");
        return { top: scrollTop, end: scrollHeight - clientHeight };
      });
    const scrollTo = (top) => lab.run((top) => void (document.querySelector(".stage").scrollTop = top), top);
    await lab.open({
      scenario: { ttft_ms: 0, answer_tokens: 8000, tokens_per_s: 200 },
      look: { width_px: 300 },
      panes: [pane("blank")],
    });
    await lab.browser.click(".play");
    await until("it to follow", async () => (await stage()).top > 100);
    await scrollTo(40);
    await sleep(500);
    const { top, end } = await stage();
    assert.ok(top === 40 && end > 140, `${top} of ${end}`);
    await scrollTo(1e6);
    await until("it to follow again", async () => (await stage()).top > end + 300);
  });
});
