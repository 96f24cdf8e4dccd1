import { heal } from "./heal.js";
import { parseMarkdown, textOf } from "./markdown.js";
import { Revealer } from "./reveal.js";

/** @typedef {{ variant: string, reveal: string, smoothMs: number, delayMs: number, holdsAnswer: boolean, thinks: boolean }} Design */

/**
 * @typedef {object} Frame What there is to show at one moment.
 * @property {Record<string, { text: string, blocks: ReturnType<typeof parseMarkdown> }>} slots for each `data-slot`
 * @property {(cues: string) => boolean} shows whether an element with this `data-show` is visible
 * @property {boolean} isOver
 */

/** One answer and its wait, from the click on. It knows nothing of the page. */
export class Playback {
  #outcome = "";
  #isCut = false;
  #cues = "";
  /** @type {Frame | undefined} */
  #frame;

  /** @param {Design} design */
  constructor(design) {
    this.design = design;
    this.dueAt = performance.now() + design.delayMs;
    this.reasoning = new Revealer(design.reveal, design.smoothMs);
    this.answer = new Revealer(design.reveal, design.smoothMs);
  }

  /** @param {string} more */
  addReasoning(more) {
    this.answer.endWord();
    this.reasoning.add(more);
  }

  /** @param {string} more */
  addContent(more) {
    this.reasoning.endWord();
    this.answer.add(more);
  }

  /** `isCut` says that the text stops in mid-air, as it does at a limit of tokens. */
  end({ failed = false, isCut = false } = {}) {
    this.reasoning.endWord();
    this.answer.endWord();
    this.#outcome = failed ? "failed" : "done";
    this.#isCut = failed || isCut;
  }

  /** More is to come after all, as it does after a tool's result. */
  reopen() {
    this.#outcome = "";
  }

  /** @returns {Frame} the same object for as long as nothing changes */
  frame() {
    const reasoning = this.reasoning.shown();
    const answer = this.answer.shown();
    const isOver = !!this.#outcome && answer == this.answer.text && reasoning == this.reasoning.text;
    const shownAnswer = this.design.holdsAnswer && !isOver ? "" : answer;
    const shownReasoning = this.design.thinks ? reasoning : "";
    const slots = {
      answer: this.#slot("answer", isOver && !this.#isCut ? shownAnswer : heal(shownAnswer)),
      reasoning: this.#slot("reasoning", heal(shownReasoning)),
      summary: this.#slot("summary", heal(firstSentences(shownReasoning))),
    };

    const isDue = performance.now() >= this.dueAt;
    const isAfter = isOver || hasText(slots.answer);
    const hasReasoning = hasText(slots.reasoning);
    /** @type {Record<string, boolean>} */
    const cues = {
      waiting: (isDue || hasReasoning) && !isAfter,
      open: isDue && !isOver,
      reasoning: hasReasoning,
      after: isAfter,
      done: isOver && this.#outcome == "done",
      failed: isOver && this.#outcome == "failed",
    };

    const hasSameSlots = Object.entries(slots).every(([name, slot]) => slot == this.#frame?.slots[name]);
    if (this.#frame && hasSameSlots && this.#cues == JSON.stringify(cues)) return this.#frame;
    this.#cues = JSON.stringify(cues);
    this.#frame = { slots, isOver, shows: (names) => names.split(" ").some((name) => cues[name]) };
    return this.#frame;
  }

  /** @type {(name: string, text: string) => Frame["slots"][string]} */
  #slot(name, text) {
    const earlier = this.#frame?.slots[name];
    return earlier?.text == text ? earlier : { text, blocks: parseMarkdown(text) };
  }
}

/** @type {(slot: Frame["slots"][string]) => boolean} */
const hasText = ({ blocks }) => blocks.some((block) => textOf(block).trim());

/** @type {(text: string) => string} */
function firstSentences(text) {
  const firstSentence = (/** @type {string} */ paragraph) => /^.+?(?:。|\.(?= )|$)/m.exec(paragraph.trim()) ?? [];
  return text.split("\n\n").flatMap(firstSentence).join("\n\n");
}

/**
 * A screen reader hears the state and the finished answer, not each token.
 * @type {(status: Element, frame: Frame) => void}
 */
export function announce(status, frame) {
  const wordsOf = (/** @type {string} */ selector) => status.parentElement?.querySelector(selector)?.textContent ?? "";
  let words = "";
  if (frame.shows("open")) words = wordsOf("[aria-busy]").trim();
  if (frame.shows("done")) words = frame.slots.answer.blocks.map(textOf).join(" ");
  if (frame.shows("failed")) words = wordsOf(".ink-error");
  if (status.textContent != words) status.textContent = words;
}
