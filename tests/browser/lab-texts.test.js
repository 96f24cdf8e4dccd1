// A designer's own texts and numbers: how they are laid out, and that none is lost.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SHORT, decode, encode, inLab, pane } from "../support/lab.js";
import { sleep, until } from "../support/processes.js";
import { assertFields } from "../support/rig.js";
import { HEADINGS, HEBREW, LONG_PROMPT } from "../support/texts.js";

inLab("own texts", (lab) => {
  const styles = (selector, property) =>
    lab.run(
      (selector, property) => [...document.querySelectorAll(selector)].map((it) => getComputedStyle(it)[property]),
      selector,
      property,
    );
  const value = (selector) => lab.run((selector) => document.querySelector(selector)?.value, selector);
  const holds = (selector, wanted) => until(`${wanted} in ${selector}`, async () => (await value(selector)) === wanted);
  const reload = () => lab.browser.command("POST", "/refresh", {});
  const back = () => lab.run(() => history.back());

  test("Hebrew runs from the right, also after a Latin word, and code from the left", async () => {
    await lab.open({ scenario: { tokens_per_s: 300 }, texts: HEBREW, panes: [pane("flow")] });
    assertFields((await lab.play())[0], { shift_px: [0, 2] });
    assert.deepEqual(await styles(".ink-prompt, .ink-bars, .ink-answer > *", "direction"), Array(7).fill("rtl"));
    assert.deepEqual(await styles(".ink-answer code", "direction"), ["ltr"]);
    assert.deepEqual(await styles("[name=answer]", "direction"), ["rtl"]);
  });

  test("each level of heading is smaller than the one above", async () => {
    await lab.open({ scenario: { tokens_per_s: 300 }, texts: { answer: HEADINGS }, panes: [pane("blank")] });
    await lab.play();
    const sizes = (await styles(".ink-answer h3", "fontSize")).map(parseFloat);
    assert.equal(new Set(sizes).size, 6);
    assert.deepEqual(
      sizes,
      sizes.toSorted((a, b) => b - a),
    );
  });

  test("Back and a reload keep later edits, on every page", async () => {
    await lab.open({ texts: { prompt: "First" } });
    await lab.browser.click("nav [href='#/what-if']");
    await lab.shown(".what-if");
    await lab.set("#reasoning [name=tokens]", 32_000);
    await lab.says("#reasoning .headline", /^534 s/);
    await reload();
    await holds("#reasoning [name=tokens]", "32000");
    await lab.browser.click("#reasoning .button");
    await holds("[name=prompt]", "First");
    assert.equal(await value("[name=reasoning_tokens]"), "32000");

    await lab.set("[name=prompt]", "Second");
    await back();
    await holds("#reasoning [name=tokens]", "32000");
    await back();
    await holds("[name=prompt]", "Second");
    await until("the address to follow", async () => decode(await lab.hash()).texts.prompt === "Second");
  });

  test("another link takes nothing away, and a record's link changes only the stream", async () => {
    const setup = await lab.open({ texts: { prompt: "Mine" } });
    const follow = (hash) => lab.run((hash) => void (location.hash = hash), hash);
    await lab.set("[name=prompt]", "Mine, edited");
    await follow(`#/lab?s=${encode({ ...setup, texts: { ...setup.texts, prompt: "Theirs" } })}`);
    await holds("[name=prompt]", "Theirs");
    await back();
    await holds("[name=prompt]", "Mine, edited");
    await follow(`#/lab?record=${encodeURIComponent('{"rhythm":[[100,0,9,1,0]]}')}`);
    await lab.shown("[value=Replay]");
    assert.equal(await value("[name=prompt]"), "Mine, edited");
  });

  test("an edit does not overwrite a link that the browser has yet to announce", async () => {
    const setup = await lab.open({ texts: { prompt: "Mine" } });
    const link = `#/lab?s=${encode({ ...setup, texts: { ...setup.texts, prompt: "Theirs" } })}`;
    await lab.run((link) => {
      const box = Object.assign(document.querySelector("[name=prompt]"), { value: "Mine, edited" });
      for (const type of ["input", "change"]) box.dispatchEvent(new Event(type, { bubbles: true }));
      // This changes the address without an event, which the test then sends late.
      history.pushState(null, "", link);
    }, link);
    await sleep(700);
    await lab.run(() => void dispatchEvent(new HashChangeEvent("hashchange")));
    await holds("[name=prompt]", "Theirs");
  });

  test("a reload keeps the latest edit, also if it finds an older address and no draft", async () => {
    const setup = await lab.open({ texts: { prompt: "Mine" } });
    await lab.set("[name=prompt]", "Mine, edited");
    await until("the address to follow", async () => decode(await lab.hash()).texts.prompt === "Mine, edited");
    // Chromium leaves the entry like this when the address is written during a reload.
    await lab.run((link) => history.replaceState(null, "", link), `#/lab?s=${encode(setup)}`);
    await reload();
    await holds("[name=prompt]", "Mine, edited");
  });

  test("a sample can be undone, also after a second one and a reload", async () => {
    await lab.open({ texts: { answer: "My own answer" } });
    for (const button of ["[value=Text]", "[value='Code and a table']", "[value^='中文']"]) {
      await lab.browser.click(button);
    }
    await reload();
    await holds("[name=prompt]", "怎样泡好一杯绿茶？");
    await lab.browser.click("[value=Text]");
    await lab.browser.click(".restore");
    await holds("[name=answer]", "My own answer");
  });

  test("a refused number gives way to the one in use, and says why", async () => {
    await lab.open();
    await lab.set("[name=tokens_per_s]", 5000);
    assert.equal(await value("[name=tokens_per_s]"), "60");
    await lab.says(".slider .problem", /^5000 is not used. Type a whole number from 1 to 2000.$/);
  });
});

// Only Chromium can emulate a phone or a preference.
inLab(
  "on a phone, or with reduced motion",
  (lab) => {
    test("a long prompt keeps its line breaks, and leaves the answer in view on a phone", async (context) => {
      await lab.onPhone(context);
      await lab.open({ texts: { ...SHORT, prompt: LONG_PROMPT }, panes: [pane("flow"), pane("spinner")] });
      await lab.play();
      assert.equal(await lab.text(".ink-prompt"), LONG_PROMPT.trim());
      const seen = await lab.run(() => {
        const box = (selector) => document.querySelector(selector).getBoundingClientRect();
        return {
          scrolled: document.querySelector(".stage").scrollTop,
          room: box(".stage").bottom - box(".ink-answer").bottom,
          tabIndex: document.querySelector(".ink-prompt").tabIndex,
        };
      });
      assertFields(seen, { scrolled: 0, room: [0, 500], tabIndex: 0 });
    });

    test("nothing scrolls sideways at 320 px", async (context) => {
      await lab.onPhone(context, 320);
      await lab.open({ texts: { ...HEBREW, prompt: LONG_PROMPT }, panes: [pane("background"), pane("thinking")] });
      await lab.play();
      assert.ok(await lab.run(() => document.documentElement.scrollWidth <= innerWidth));
    });

    test("the lab plays and measures by itself once, in silence, unless motion is to be reduced", async (context) => {
      const setup = await lab.open({ texts: SHORT, panes: [pane("flow")] });
      const link = `#/lab?s=${encode(setup)}`;
      await lab.goto(link);
      await lab.shown(".measured[data-final]");
      assertFields((await lab.figures())[0], { wait_ms: [495, 900], first_feedback_ms: [0, 390], shift_px: [0, 1] });
      assert.equal(await lab.text(".announcer"), "");

      const assertStill = async () => {
        await sleep(700);
        assert.match(await lab.text(".wait"), /Play at 1× to measure/);
      };
      await lab.browser.click("nav [href='#/what-if']");
      await lab.browser.click("nav [href='#/lab']");
      await assertStill();
      context.after(() => lab.emulate("prefers-reduced-motion", "no-preference"));
      await lab.emulate("prefers-reduced-motion", "reduce");
      await lab.goto(link);
      await assertStill();
    });
  },
  { engines: ["chromium"] },
);
