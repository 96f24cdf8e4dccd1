// Paint without configuration. In each test the app shows the answer a known while after it has
// arrived, so a paint that is taken from anything else comes too early.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/processes.js";
import { CHAT, assertFields, assertRising, inEachEngine } from "../support/rig.js";
import { DONE, content, folder, reasoning, words } from "../support/site.js";

const ANSWER = "Hello there, this is the answer that a person reads.";

const MARKDOWN =
  "## **Hello** there\n\n1. First, read [the docs](https://example.com/a/long/path).\n2. Then run:\n\n" +
  "```sh\nfirstink demo\n```\n\n| a | b |\n|---|---|\n| 等待 | *阅读* |\n\nThat is all.";

/** The first paint is this long after the first content, or a little more. */
const paintedAfter = (record, ms) =>
  assertFields(record, { first_paint_ms: [record.first_content_ms + ms - 25, record.first_content_ms + ms + 350] });

const followedToTheEnd = (record) =>
  assertRising(record, "first_content_ms", "first_paint_ms", "last_token_ms", "last_paint_ms");

inEachEngine("paint", (rig) => {
  async function measure(steps, action, options) {
    rig.script(CHAT, [150, ...steps, DONE]);
    await rig.open(options);
    if (options?.prompt) await rig.browser.type("#prompt", options.prompt);
    await rig.send(action);
    return rig.record();
  }

  test("through Markdown that is rendered again for each token", async () => {
    rig.site.route("/marked/", folder(path.join(ROOT, "node_modules/marked/lib")));
    const record = await measure(
      words(MARKDOWN),
      (url) => {
        const bubble = chat.add("<div></div>");
        return chat.ask(url, (answer) => (bubble.innerHTML = window.marked.parse(answer)));
      },
      { body: '<script src="/marked/marked.umd.js"></script>' },
    );
    followedToTheEnd(record);
    assertFields(record, { paint_gap_max_ms: [20, 450], paint_starved_ms: [0, 100] });
  });

  test("a lump that finishes one paragraph and adds others is seen whole", async () => {
    const rest =
      "re.\n\nThe second paragraph is a good deal longer than the first.\n\nAnd the third one ends the whole answer.";
    const record = await measure([content("Hello "), 150, content("the"), 150, content(rest)], (url) => {
      const bubble = chat.add("<div></div>");
      return chat.ask(url, (answer) =>
        answer.split("\n\n").forEach((text, index) => {
          const paragraph = bubble.children[index] ?? chat.add("<p> </p>", bubble);
          paragraph.firstChild.data = text;
        }),
      );
    });
    followedToTheEnd(record);
  });

  test("the record names the engine's best method", async () => {
    const record = await measure([content(ANSWER)], (url) =>
      chat.ask(url, (answer) => (chat.add().textContent = answer)),
    );
    assert.equal(
      record.paint_method,
      { chromium: "element_timing", firefox: "post_task", webkit: "resize_observer" }[rig.engine],
    );
  });

  test("through a typewriter that lags and slows the app's reads, while arrival times stay true", async () => {
    const record = await measure(words(ANSWER, 20), (url) => {
      const bubble = chat.add();
      return chat.ask(url, async (answer) => {
        if (!bubble.textContent) await chat.sleep(400);
        while (bubble.textContent.length < answer.length) {
          bubble.append(answer[bubble.textContent.length]);
          await chat.sleep(25);
        }
      });
    });
    paintedAfter(record, 400);
    assertFields(record, {
      last_token_ms: [300, 700],
      chunks: [7, 10],
      last_paint_ms: [record.first_paint_ms + 1150, Infinity],
    });
  });

  test("not in the echoed prompt, though the whole chat is rendered again and the answer repeats it", async () => {
    const record = await measure(
      words("Hello there friend, and welcome."),
      async (url) => {
        const render = (answer) =>
          (document.querySelector("#log").innerHTML = `<div><p>${chat.prompt}</p><p>${answer}</p></div>`);
        render("");
        const answer = await chat.ask(url, () => render(""));
        await chat.sleep(300);
        render(answer);
      },
      { prompt: "Hello there" },
    );
    assertFields(record, {
      first_paint_ms: [record.total_ms + 250, record.total_ms + 700],
      first_feedback_ms: record.first_paint_ms,
    });
  });

  test("not in a thinking panel that drafts the same words and is still being typed", async () => {
    const thoughts = `The user greets me, so I will say: ${ANSWER}`;
    const record = await measure([reasoning(thoughts), 50, content(ANSWER)], async (url) => {
      const [panel, bubble] = [chat.add(), chat.add()];
      await chat.ask(url, async (answer, thoughts) => {
        for (const word of panel.textContent ? [] : thoughts.split(/(?<= )/)) {
          chat.add(`<span>${word}</span>`, panel);
          await chat.sleep(40);
        }
        if (answer) [bubble.textContent, window.shownAt] = [answer, chat.elapsed()];
      });
    });
    assertFields(record, {
      first_reasoning_paint_ms: [record.first_reasoning_ms, record.first_reasoning_ms + 200],
      first_paint_ms: [(await rig.run(() => window.shownAt)) - 10, Infinity],
    });
  });

  for (const [name, html] of Object.entries({
    "display: none": "<div hidden><p></p></div>",
    "visibility: hidden": '<div style="visibility: hidden"><p></p></div>',
    "opacity: 0": '<div style="opacity: 0"><p></p></div>',
    "a collapsed box": '<div style="height: 0; overflow: hidden"><p></p></div>',
    "closed details": "<details><summary>More</summary><p></p></details>",
  })) {
    test(`not behind ${name}, until that is opened`, async () => {
      rig.script(CHAT, [100, ...words(ANSWER, 10), DONE]);
      await rig.open();
      await rig.send(
        async (url, html) => {
          const box = chat.add(html);
          await chat.ask(url, (answer) => (box.querySelector("p").textContent = answer));
          await chat.sleep(300);
          Object.assign(box, { hidden: false, open: true, style: "" });
        },
        CHAT,
        html,
      );
      const [record] = await rig.flushed();
      assertFields(record, {
        first_paint_ms: [record.total_ms + 250, record.total_ms + 700],
        last_paint_ms: [0, Infinity],
      });
    });
  }

  test("among the comments that frameworks leave", async () => {
    const record = await measure(words(ANSWER, 10), async (url) => {
      const marker = document.querySelector("#log").appendChild(new Comment("v-if"));
      await chat.sleep(50);
      marker.data = "/v-if";
      await chat.ask(url);
    });
    assertRising(record, "first_feedback_ms", "first_content_ms", "first_paint_ms");
  });

  test("in each of several targets that show the same text, and reasoning only where it is shown", async () => {
    await rig.open();
    await rig.send(async (text) => {
      const panes = [0, 1, 2].map(() => chat.add("<div><p></p><p></p></div>"));
      const turns = panes.map((target, step) => firstink.start({ target, labels: { turn_id: "one", step } }));
      turns.forEach((turn) => turn.reasoning("Let me think about that."));
      panes[2].firstChild.textContent = "Let me think about that.";
      await chat.sleep(150);
      turns.forEach((turn) => (turn.content(text), turn.end()));
      for (const pane of panes.reverse()) await chat.sleep(250, (pane.lastChild.textContent = text));
    }, ANSWER);
    const [last, middle, first] = (await rig.flushed()).sort((a, b) => a.step - b.step);
    assert.deepEqual(
      [last, middle, first].map((record) => "first_reasoning_paint_ms" in record),
      [false, false, true],
    );
    assertFields(middle, {
      first_paint_ms: [first.first_paint_ms + 100, last.first_paint_ms - 100],
      lead_ms: [0, 500],
    });
  });

  test("not in a copy for screen readers, and not outside the target", async () => {
    const record = await measure(
      words(ANSWER, 5),
      async (url) => {
        const copies = [chat.add('<p class="for-readers" aria-live="polite"></p>'), chat.add("<p></p>", document.body)];
        const answer = await chat.ask(url, (answer) => copies.forEach((copy) => (copy.textContent = answer)));
        await chat.sleep(300);
        chat.add().textContent = answer;
      },
      { attributes: 'data-target="#log"' },
    );
    assertFields(record, { first_paint_ms: [record.total_ms + 250, record.total_ms + 700] });
  });

  for (const when of ["was there before", "comes with the answer"]) {
    test(`in a shadow root that ${when}`, async () => {
      const nest = `<script>window.nest = () => {
        const outer = chat.add("<div></div>").attachShadow({ mode: "open" });
        return chat.add("<div></div>", outer).attachShadow({ mode: "open" });
      }; ${when === "was there before" ? "window.root = nest()" : ""}</script>`;
      const record = await measure(
        words(ANSWER),
        (url) => chat.ask(url, (answer) => ((window.root ??= window.nest()).textContent = answer)),
        { body: nest },
      );
      paintedAfter(record, 0);
      followedToTheEnd(record);
    });
  }

  test("after a label in the same text, in a text that repeats itself", async () => {
    const record = await measure(words("again ".repeat(30), 20), (url) => {
      const bubble = chat.add("<p>Assistant: </p>");
      return chat.ask(url, (answer) => (bubble.textContent = `Assistant: ${answer}▍`));
    });
    paintedAfter(record, 0);
    followedToTheEnd(record);
  });

  test("two answers at once stay apart, even with the same words", async () => {
    rig.script(CHAT, [150, ...words(ANSWER, 120), DONE]);
    await rig.open();
    await rig.send((url) => {
      const [quick, slow] = [chat.add(), chat.add()];
      return Promise.all([
        chat.ask(url, (answer) => (quick.textContent = answer)),
        chat.sleep(60).then(() => chat.ask(url, (answer) => void setTimeout(() => (slow.textContent = answer), 500))),
      ]);
    });
    const [quick, slow] = await rig.records(2);
    paintedAfter(quick, 0);
    paintedAfter(slow, 500);
    assertFields(slow, {
      last_paint_ms: [slow.last_token_ms + 450, Infinity],
      content_chars: ANSWER.length,
      lead_ms: undefined,
    });
  });

  test("a render that blocks the page is a freeze and a block, and no buffering", async () => {
    const record = await measure(words(`${ANSWER} `.repeat(6), 15), (url) => {
      const bubble = chat.add();
      return chat.ask(url, (answer) => {
        if (answer.length > 30 && !window.hasBlocked) window.hasBlocked = !chat.block(600);
        bubble.textContent = answer;
      });
    });
    assertFields(record, {
      freeze_max_ms: [550, 1000],
      paint_gap_max_ms: [550, 1000],
      blocked_ms: [500, 1200],
      buffered: undefined,
    });
  });

  test("a stall of the server is a pause, but no freeze, and starves the reader", async () => {
    const record = await measure([content("Twelve chars"), 1500, content(" more")], (url) => chat.ask(url));
    assertFields(record, { paint_gap_max_ms: [1350, 1750], freeze_max_ms: [0, 200], paint_starved_ms: [850, 1250] });
  });

  test("shift_px is the distance from the skeleton, and scrolling is none", async () => {
    const record = await measure(words(ANSWER), async (url) => {
      document.body.style.height = "3000px";
      const skeleton = chat.add('<div class="skeleton" data-firstink-skeleton></div>');
      const bubble = Object.assign(document.createElement("p"), { style: "padding: 40px 30px" });
      await chat.ask(url, (answer) => {
        skeleton.replaceWith(Object.assign(bubble, { textContent: answer }));
        scrollTo(0, 25);
      });
    });
    assertFields(record, { shift_px: [49, 51] });
  });

  test("a skeleton that has left a neighbour's place is not the answer's own", async () => {
    await rig.open();
    await rig.send(async () => {
      const [left, right] = [chat.add("<section></section>"), chat.add("<section></section>")];
      const skeleton = chat.add('<div class="skeleton" data-firstink-skeleton></div>', left);
      const turn = firstink.start({ target: right });
      await chat.sleep(200);
      skeleton.remove();
      turn.content("An answer without a skeleton.");
      right.textContent = "An answer without a skeleton.";
      turn.end();
    });
    assertFields(await rig.record(), { first_paint_ms: [195, 2000], shift_px: undefined });
  });

  test("a paragraph that begins as the unshown reasoning does is not that reasoning", async () => {
    await rig.open();
    await rig.send(async () => {
      const turn = firstink.start();
      turn.reasoning("First the question.");
      turn.content("Keep it cold.\n\nFeed it well.");
      chat.add("<p>Keep it cold.</p>");
      await chat.sleep(150);
      const next = chat.add("<p>F</p>");
      await chat.sleep(150);
      next.textContent = "Feed it well.";
      turn.end();
    });
    assertFields(await rig.record(), { last_paint_ms: [295, 2000], first_reasoning_paint_ms: undefined });
  });

  test("feedback is a spinner that is switched on, not the echo, the input box or something far away", async () => {
    const record = await measure(
      [700, ...words(ANSWER)],
      async (url) => {
        const bubble = document.querySelector("#bubble");
        document.querySelector("#send").innerHTML = '<div class="spinner"></div>';
        bubble.before(chat.add(`<p>${chat.prompt} <small>just now</small></p>`));
        const toast = chat.add('<p style="position: fixed; right: 0; bottom: 0">Saving…</p>', document.body);
        setTimeout(() => ([bubble.firstChild.hidden, window.shownAt] = [false, chat.elapsed()]), 400);
        await chat.ask(url, (answer) => (bubble.textContent = answer));
        toast.remove();
      },
      {
        prompt: "A question",
        body: `<script>chat.add('<div id="bubble"><div class="spinner" hidden></div></div>')</script>`,
      },
    );
    const shownAt = await rig.run(() => window.shownAt);
    assertFields(record, { first_feedback_ms: [shownAt - 10, shownAt + 250] });
  });

  test("an app that renders in its own ResizeObserver gets no error, and its page is left as it was", async () => {
    const record = await measure(words(ANSWER), (url) => {
      const [box, bubble] = [chat.add("<div></div>"), chat.add()];
      new ResizeObserver(() => (bubble.textContent = box.title)).observe(box);
      return chat.ask(url, (answer) => Object.assign(box, { title: answer, style: `width: ${answer.length}px` }));
    });
    followedToTheEnd(record);
    assert.equal(await rig.run(() => document.querySelectorAll("[elementtiming]").length), 0);
  });
});
