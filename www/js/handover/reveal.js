/** The least time between two words. */
const WORD_MS = 10;

/** In Chinese, Japanese and Korean, each character counts as a word. */
const WORD_END = /[\s\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/gu;

/** Thai, Lao, Tibetan, Burmese and Khmer have no spaces between words, so the end of a chunk counts as one. */
const UNSPACED_END = /[\u0e00-\u109f\u1780-\u17ff]$/;

/** Decides how much of a growing text is shown. */
export class Revealer {
  text = "";
  /** @type {{ at: number, length: number }[]} The chunks that are still being smoothed. */
  #chunks = [];
  /** @type {{ at: number, end: number }[]} The words that are not shown yet. */
  #words = [];
  #lastWord = { at: -Infinity, end: 0 };
  #shownWordsEnd = 0;

  /**
   * @param {string} mode `raw`, `words` or `smoothed`
   * @param {number} smoothMs
   */
  constructor(mode, smoothMs) {
    this.mode = mode;
    this.smoothMs = smoothMs;
  }

  /** @param {string} more */
  add(more) {
    const start = this.text.length;
    this.text += more;
    if (this.mode == "smoothed") this.#chunks.push({ at: performance.now(), length: more.length });
    if (this.mode != "words") return;
    for (const { 0: mark, index } of more.matchAll(WORD_END)) this.endWord(start + index + mark.length);
    if (UNSPACED_END.test(more)) this.endWord();
  }

  /** Says that a word is whole, which the last one is once something else has come. */
  endWord(end = this.text.length) {
    if (end <= this.#lastWord.end) return;
    this.#lastWord = { at: Math.max(performance.now(), this.#lastWord.at + WORD_MS), end };
    this.#words.push(this.#lastWord);
  }

  shown() {
    const now = performance.now();
    if (this.mode == "words") {
      this.#shownWordsEnd = this.#words.findLast(({ at }) => at <= now)?.end ?? this.#shownWordsEnd;
      this.#words = this.#words.filter(({ at }) => at > now);
      return this.text.slice(0, this.#shownWordsEnd);
    }
    this.#chunks = this.#chunks.filter(({ at }) => now - at < this.smoothMs);
    let held = 0;
    for (const { at, length } of this.#chunks) held += length * (1 - (now - at) / this.smoothMs);
    const shown = this.text.slice(0, this.text.length - Math.floor(held));
    // Half of an emoji is not shown.
    return shown.replace(/[\ud800-\udbff]$/, "");
  }
}
