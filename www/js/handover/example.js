import { chooseDesign, startTurn } from "./turn.js";

// An example: the stream that the lab played. Put your own in its place.

/** @typedef {{ chunks: [ms: number, reasoning: string, content: string][], end?: { ms: number, failed: boolean, isCut: boolean } }} Stream */

/** @type {(turn: ReturnType<typeof startTurn>, stream: Stream) => Promise<void>} */
async function play(turn, { chunks, end }) {
  const startedAt = performance.now();
  const msUntil = (/** @type {number} */ ms) => startedAt + ms - performance.now();
  const sleep = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));
  for (const [ms, reasoning, content] of chunks) {
    if (msUntil(ms) > 0) await sleep(msUntil(ms));
    if (reasoning) turn.reasoning(reasoning);
    if (content) turn.content(content);
  }
  // A stream that the person gave up on has no end.
  if (!end) return;
  await sleep(msUntil(end.ms));
  turn.end(end);
}

const example = JSON.parse(document.querySelector("#example")?.textContent ?? "");
const answers = /** @type {Element} */ (document.querySelector("#answers"));
const design = chooseDesign(/** @type {NodeListOf<any>} */ (document.querySelectorAll("template[data-variant]")));

document.querySelector("#ask")?.addEventListener("click", () => {
  answers.replaceChildren();
  const turn = startTurn(design, answers);
  turn.onDeeper((deeper) => play(deeper, example.deeper));
  play(turn, example.first);
});
