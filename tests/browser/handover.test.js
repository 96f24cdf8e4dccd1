// A copied strategy looks and behaves as its pane does, as HTML and as React components.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { init } from "../../pkg/src/index.js";
import { ENGINES, ENTER } from "../support/browser.js";
import { copyExample, startVite } from "../support/examples.js";
import { SHORT, inLab, pane } from "../support/lab.js";
import { until } from "../support/processes.js";
import { CHAT, assertFields } from "../support/rig.js";
import { DONE, content, gate, reasoning, reply, sse, startSite, stream, words } from "../support/site.js";
import { HEBREW } from "../support/texts.js";

/** `.ci/full lab` compares all strategies. Otherwise three are enough to hold the two players together. */
const IS_FULL = !!process.env.FULL_HANDOVER;
const ALWAYS_COMPARED = ["flow", "outline", "thinking"];

/** Two runs are compared, and either may meet a busy moment unless it has the machine to itself. */
const LIMIT_MS = IS_FULL ? 100 : 300;

const FINISH = sse({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }] });

const PANES = [
  pane("blank", { reveal: "words" }),
  pane("spinner", { delay_ms: 250 }),
  pane("skeleton", { offset_px: 31 }),
  pane("flow", { reveal: "smoothed" }),
  pane("outline", { promise: "heading, text, list 2" }),
  pane("placeholder"),
  pane("thinking", { is_summary: true }),
  pane("quick", { quick_ms: 300 }),
  pane("background"),
];

const SETUP = {
  scenario: { ttft_ms: 450, reasoning_tokens: 20, stall_ms: 400, stall_after: 6 },
  look: { width_px: 480 },
  texts: {
    reasoning: "First the question. It is short.\n\nThen the options. There are two.\n\nLast the answer.",
    answer: "## Keep it cold\n\nFeed it **well** first.\n\n- Close the jar\n- Use the `fridge`",
    quick_answer: "Put it in the *fridge* for now.",
    placeholder: "One {moment} <please>",
  },
};

const ALL_MARKS = `# One

Two
---

*a* **b** ***c*** ~~d~~ \`e\` _f_ snake_case 2 * 3 \\* [g](https://example.org/(x)) [h](javascript:x) ![i](/j.png) <b>k</b>  
after a break

1. one
2. two
   - inner **bold *and* more**

- loose

- items

> quoted
> on two lines

---

| a | b | c |
|:--|:-:|--:|
| 中 | \`d\` | e |

\`\`\`js
<b>x</b> ** 2

y
\`\`\`

${HEBREW.answer}`;

/** In the page: where each visible part of the last answer lies within it, and what it says. */
function layoutOfTurn() {
  const root = [...document.querySelectorAll(".ink-turn")].at(-1);
  const origin = root.getBoundingClientRect();
  const parts = [...root.querySelectorAll(":not(tbody, .ink-status)")].filter((it) => it.getClientRects().length);
  return parts.map((part) => {
    const { x, y, width, height } = part.getBoundingClientRect();
    const { color, fontSize, fontWeight, direction } = getComputedStyle(part);
    const text = part.textContent.replace(/\s/g, "");
    const look = [part.localName, part.href, text, color, fontSize, fontWeight, direction].join(" ");
    return { look, box: [x - origin.x, y - origin.y, width, height] };
  });
}

function assertSameLayout(copy, original) {
  const looks = (layout) => layout.map(({ look }) => look);
  assert.deepEqual(looks(copy), looks(original));
  for (const [index, { look, box }] of original.entries()) {
    const isClose = box.every((px, side) => Math.abs(px - copy[index].box[side]) <= 2);
    assert.ok(isClose, `${look} is at ${copy[index].box}, and in the pane at ${box}`);
  }
}

/** Does what starts an answer, and returns the kit's record with the layout of the first frame and of the last. */
async function watch(lab, start) {
  await lab.run(`() => {
    const earlier = [...document.querySelectorAll(".ink-turn")].at(-1);
    window.measured = new Promise((resolve) => addEventListener("firstink:record", ({ detail }) => resolve(detail)));
    window.firstLayout = new Promise((resolve) => {
      const look = () =>
        [...document.querySelectorAll(".ink-turn")].at(-1) === earlier ? requestAnimationFrame(look) : resolve((${layoutOfTurn})());
      look();
    });
  }`);
  await start();
  const record = await lab.run(() => window.measured);
  return { record, waiting: await lab.run(() => window.firstLayout), done: await lab.run(layoutOfTurn) };
}

/** Plays one pane, and copies it in both formats. */
async function playAndCopy(lab, setup) {
  await lab.open(setup);
  const played = await watch(lab, () => lab.browser.click(".play"));
  const width = await lab.run(() => document.querySelector(".ink-turn").getBoundingClientRect().width);
  await lab.browser.click(".export");
  await lab.shown("dialog pre");
  const html = await lab.copied("dialog .copy button");
  await lab.browser.click("dialog [value=React]");
  return { ...played, width, html, jsx: await lab.copied("dialog .copy button") };
}

/** The example's stream goes over no network, so this hands each of its chunks to the kit too. */
const MEASURED_PLAY = `function playMeasured(turn, stream) {
  turn.element.id = "turn-" + answers.children.length;
  const measured = firstink.start({ target: "#" + turn.element.id });
  const both = (name) => (value) => [measured, turn].forEach((each) => each[name](value));
  return play({ reasoning: both("reasoning"), content: both("content"), end: both("end") }, stream);
}`;

const sinceClick = (record, mark) => record[mark] && record[mark] + record.lead_ms;

/** Each figure under a pane, as the copy's less the pane's. */
function differences(copy, original) {
  const figures = (record) => ({
    wait_ms: record.wait_ms,
    first_feedback_ms: sinceClick(record, "first_feedback_ms"),
    first_reasoning_paint_ms: sinceClick(record, "first_reasoning_paint_ms"),
    last_paint_ms: sinceClick(record, "last_paint_ms"),
    paint_gap_max_ms: record.paint_gap_max_ms,
    paint_starved_ms: record.paint_starved_ms,
    shift_px: record.shift_px,
  });
  const known = Object.entries(figures(original)).filter(
    ([name, value]) => (value ?? figures(copy)[name]) != undefined,
  );
  return Object.fromEntries(known.map(([name, value]) => [name, Math.round(figures(copy)[name] - value)]));
}

function assertAgree(found) {
  const limits = Object.keys(found).map((name) => [name, name === "shift_px" ? [-2, 2] : [-LIMIT_MS, LIMIT_MS]]);
  assertFields(found, Object.fromEntries(limits));
}

/** The copied components in place of the example's own list of messages. */
const REACT_CHAT = `import { useChat } from "@ai-sdk/react";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

const query = new URLSearchParams(location.search);
const { Messages } = await import(/* @vite-ignore */ "/" + query.get("design") + ".jsx");

function Chat() {
  const chat = useChat();
  const send = (event) => {
    event.preventDefault();
    chat.sendMessage({ text: event.target.prompt.value });
    event.target.reset();
  };
  return (
    <>
      <form onSubmit={send}><input name="prompt" /><button>Send</button></form>
      <div style={{ width: Number(query.get("width")) }}><Messages chat={chat} /></div>
    </>
  );
}

window.pageErrors = [];
console.error = (...words) => window.pageErrors.push(words.join(" "));
createRoot(document.body.appendChild(document.createElement("main"))).render(<StrictMode><Chat /></StrictMode>);
`;

inLab("a copied strategy", (lab, rig) => {
  let example;
  after(async () => {
    await example?.vite.stop();
    example?.model.close();
  });

  async function openHtml({ html, width }) {
    const measured = html
      .replace("<style>", () => `${rig.tag()}<style>#answers { width: ${width}px }`)
      .replace(/\bplay\((turn|deeper), example/g, "playMeasured($1, example")
      .replace("const example =", () => `${MEASURED_PLAY}\nconst example =`);
    rig.site.route("/copy", reply(measured));
    await rig.browser.goto(`${rig.site.url}/copy`);
    await rig.run(() => firstink.ready);
  }

  /** Opens the AI SDK's example with the components. Its model answers with these steps. */
  async function openReact({ jsx, width }, steps) {
    if (!example) {
      const dir = copyExample("ai-sdk", rig.collector.url);
      const model = await startSite();
      fs.writeFileSync(`${dir}/chat.tsx`, REACT_CHAT);
      example = { dir, model, count: 0, vite: await startVite(dir, { MODEL_URL: `${model.url}/v1` }) };
    }
    const design = `design${example.count++}`;
    fs.writeFileSync(`${example.dir}/${design}.jsx`, jsx);
    example.model.route(CHAT, stream(steps));
    await rig.browser.goto(`${example.vite.url}/?design=${design}&width=${width}`);
    await until("the chat", () => rig.run(() => !!document.querySelector("input")), 60_000);
    await rig.run(() => firstink.ready);
  }

  const ask = () => rig.browser.type("input", `What now?${ENTER}`);

  /** The stream of the HTML copy, as steps for a model server. */
  function stepsOf({ html }, name = "first") {
    const { chunks } = JSON.parse(/id="example">(.*)<\/script>/.exec(html)[1])[name];
    const steps = chunks.flatMap(([ms, thoughts, text], index) => [
      ms - (chunks[index - 1]?.[0] ?? 0),
      text ? content(text) : reasoning(thoughts),
    ]);
    return [...steps, FINISH, DONE];
  }

  for (const settings of PANES.filter(({ strategy }) => IS_FULL || ALWAYS_COMPARED.includes(strategy))) {
    test(`${settings.strategy} has its pane's figures and layout`, async (context) => {
      const original = await playAndCopy(lab, { ...SETUP, panes: [settings] });
      await openHtml(original);
      const copy = await watch(lab, () => rig.browser.click("#ask"));
      const found = differences(copy.record, original.record);
      context.diagnostic(JSON.stringify(found));
      assertAgree(found);
      assertSameLayout(copy.waiting, original.waiting);
      assertSameLayout(copy.done, original.done);

      // A back end takes time of its own, so the components are held to what follows each arrival.
      await openReact(original, stepsOf(original));
      const react = await watch(lab, ask);
      const lagMs = (record) =>
        record.first_paint_ms - (settings.strategy === "background" ? record.last_token_ms : record.first_content_ms);
      const { shift_px = 0 } = differences(react.record, original.record);
      assertAgree({ shift_px, lag_ms: lagMs(react.record) - lagMs(original.record) });
      assertSameLayout(react.waiting, original.waiting);
      assertSameLayout(react.done, original.done);
      assert.deepEqual([copy.record.variant, react.record.variant], Array(2).fill(original.record.variant));
    });
  }

  test("all of Markdown, and Hebrew, are laid out as in the pane", async () => {
    const setup = { ...SETUP, scenario: { tokens_per_s: 400 }, texts: { answer: ALL_MARKS }, panes: [pane("blank")] };
    const original = await playAndCopy(lab, setup);
    await openHtml(original);
    assertSameLayout((await watch(lab, () => rig.browser.click("#ask"))).done, original.done);
    await openReact(original, stepsOf(original));
    assertSameLayout((await watch(lab, ask)).done, original.done);
  });

  test("the button under a fast answer gets the deeper one, once", async () => {
    const original = await playAndCopy(lab, { ...SETUP, panes: [pane("quick")] });
    const assertDeeper = async () => {
      await lab.shown(".ink-quick button");
      await rig.browser.click(".ink-quick button");
      await lab.says(".ink-spinner .ink-answer", /Keep it cold.*fridge/s);
      await rig.browser.click(".ink-quick button");
      assert.equal((await lab.texts(".ink-turn")).length, 2);
    };
    await openHtml(original);
    await rig.browser.click("#ask");
    await assertDeeper();

    await openReact(original, stepsOf(original));
    await ask();
    await lab.says(".ink-answer", /fridge/);
    example.model.route(CHAT, stream(stepsOf(original, "deeper")));
    await assertDeeper();
  });

  test("the components close open marks, and keep a failure when the next answer comes", async () => {
    const original = await playAndCopy(lab, { texts: SHORT, panes: [pane("spinner")] });
    const more = gate();
    await openReact(original, [content("Half a **bold"), more, sse({ error: { message: "overloaded" } })]);
    await ask();
    await lab.says(".ink-answer strong", /^bold$/);
    more.open();
    await lab.shown(".ink-error");
    example.model.route(CHAT, stream([...words("A second answer."), FINISH, DONE]));
    await ask();
    await lab.says(".ink-status", /A second answer\./);
    const errorsShown = () => [...document.querySelectorAll(".ink-error")].map((it) => !it.hidden);
    assert.deepEqual(await lab.run(errorsShown), [true, false]);
  });
});

inLab(
  "a copied strategy in use",
  (lab, rig) => {
    test("works on its own, and its records carry the variant", async () => {
      await lab.open({ texts: SHORT, panes: [pane("flow", { reveal: "smoothed" })] });
      await lab.browser.click(".export");
      await lab.shown("dialog pre");
      const code = await lab.copied("dialog .copy button");
      rig.script(CHAT, [400, ...words("From a real request, word by word."), DONE]);
      const ownStream = `<script type="module">${/<script type="module">(.*)\/\/ An example/s.exec(code)[1]}
      document.querySelector("#ask").onclick = async () => {
        const turn = startTurn(chooseDesign(document.querySelectorAll("template"), "jane"), document.querySelector("#answers"));
        let seen = 0;
        await chat.read(await chat.post("${CHAT}"), (text) => (turn.content(text.slice(seen)), (seen = text.length)));
        turn.end();
      };</script>`;
      rig.site.route("/as-copied", reply(code));
      rig.site.route(
        "/in-use",
        reply(code.replace(/<script type.*/s, () => `<script src="/pages/chat.js"></script>${rig.tag()}${ownStream}`)),
      );

      await rig.browser.goto(`${rig.site.url}/as-copied`);
      await rig.browser.click("#ask");
      await lab.shown(".ink-bars");
      await until("the whole answer", async () => (await lab.text("[role=status]")) === SHORT.answer);
      assert.equal(await lab.text(".ink-answer"), SHORT.answer);

      await rig.browser.goto(`${rig.site.url}/in-use`);
      await rig.run(() => firstink.ready);
      await rig.browser.click("#ask");
      assertFields(await rig.collector.find(), {
        variant: "flow-smoothed",
        shift_px: [0, 1],
        first_paint_ms: [395, 900],
      });

      // With a second template it is an experiment.
      const [template] = /<template .*?<\/template>/s.exec(code);
      const both = code.replace(
        "<template ",
        () => `${rig.tag()}${template.replace("flow-smoothed", "other")}<template `,
      );
      rig.site.route("/experiment", reply(both.replace('"template[data-variant]"))', "$&, location.search")));
      for (const user of ["?1", "?2", "?3", "?4"]) {
        await rig.browser.goto(`${rig.site.url}/experiment${user}`);
        await rig.run(() => (firstink.label = (labels) => (window.labels = labels)));
        await rig.browser.click("#ask");
        assert.equal(
          await rig.run(() => window.labels.variant),
          init().variant(["other", "flow-smoothed"], { unit: user }),
        );
      }
    });
  },
  { engines: ENGINES },
);
