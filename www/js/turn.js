/**
 * Picks one of the designs for this person. With two templates on the page, that is an experiment.
 * @param {Iterable<HTMLTemplateElement>} templates
 * @param {string} [unit] such as the user's id, so that they get the same design on each visit
 * @param {any} [ink] the kit, if it comes from `init` and not from the script tag
 */
export function chooseDesign(templates, unit, ink = /** @type {any} */ (window).firstink) {
  const all = [...templates];
  const names = all.map((template) => template.dataset.variant);
  const chosen = ink?.variant(names, { unit }) ?? names[0];
  return all[names.indexOf(chosen)];
}

/**
 * Shows one answer and its wait. Call it at the click, before the request.
 * @param {HTMLTemplateElement} template
 * @param {Element} parent
 * @param {(element: Element, text: string) => void} [render] your Markdown renderer; it gets all the text so far
 */
export function startTurn(template, parent, render = paragraphs) {
  const { variant, reveal, smoothMs, delayMs, hold } = template.dataset;
  /** @type {any} */ (window).firstink?.label({ variant });

  const root = parent.appendChild(/** @type {Element} */ (template.content.children[0].cloneNode(true)));
  const all = (/** @type {string} */ selector) => [...root.querySelectorAll(selector)];
  // A screen reader hears the state and the finished answer, not each token.
  const status = root.appendChild(Object.assign(document.createElement("p"), { role: "status" }));
  status.style.cssText = "position: absolute; width: 1px; height: 1px; overflow: hidden; white-space: nowrap";

  const [reasoning, answer] = [0, 1].map(() => revealer(reveal, Number(smoothMs)));
  const dueAt = performance.now() + Number(delayMs);
  /** @type {Record<string, string>} */
  const rendered = { answer: "", reasoning: "", summary: "" };
  let outcome = "";

  function draw() {
    const [thoughts, text] = [reasoning.at(!!outcome || !!answer.text), answer.at(!!outcome)];
    const isOver = !!outcome && text == answer.text && thoughts == reasoning.text;
    const texts = { answer: hold && !isOver ? "" : text, reasoning: thoughts, summary: firstSentences(thoughts) };
    for (const [slot, now] of Object.entries(texts)) {
      for (const element of now == rendered[slot] ? [] : all(`[data-slot=${slot}]`)) render(element, now);
      rendered[slot] = now;
    }
    const [isDue, isAfter] = [performance.now() >= dueAt, isOver || !!texts.answer.trim()];
    const hasReasoning = !!thoughts.trim() && !!root.querySelector(".ink-thoughts");
    /** @type {Record<string, boolean>} */
    const cues = {
      waiting: (isDue || hasReasoning) && !isAfter,
      open: isDue && !isOver,
      reasoning: hasReasoning,
      after: isAfter,
      [outcome]: isOver,
    };
    for (const element of all("[data-show]")) {
      element.toggleAttribute(
        "hidden",
        !element
          .getAttribute("data-show")
          ?.split(" ")
          .some((cue) => cues[cue]),
      );
    }
    const blocks = all("[data-slot=answer] > *").length;
    all("[data-promise] > *").forEach((part, index) => part.toggleAttribute("hidden", index < blocks));

    const [spoken] = /** @type {HTMLElement[]} */ (all(outcome == "done" ? ".ink-answer" : ".ink-error"));
    const words = isOver ? spoken.innerText : isDue ? (root.querySelector("[aria-busy]")?.textContent ?? "") : "";
    if (status.textContent != words) status.textContent = words;
    if (!isOver) requestAnimationFrame(draw);
  }
  draw();

  return {
    /** A button with `data-action="deeper"` in it is yours to handle. */
    element: root,
    reasoning: reasoning.add,
    content: answer.add,
    end: ({ failed = false } = {}) => void (outcome = failed ? "failed" : "done"),
  };
}

/**
 * Decides how much of a growing text is shown.
 * @param {string | undefined} mode `raw`, `words` or `smoothed`
 * @param {number} smoothMs
 */
function revealer(mode, smoothMs) {
  /** @type {{ at: number, length: number }[]} */
  let recent = [];
  let [wordsEnd, wordAt] = [0, 0];
  const self = {
    text: "",
    add(/** @type {string} */ more) {
      self.text += more;
      if (mode == "smoothed") recent.push({ at: performance.now(), length: more.length });
    },
    at(/** @type {boolean} */ isWhole) {
      const now = performance.now();
      if (mode == "words") {
        // One word every 10 ms at most.
        for (wordAt = Math.max(wordAt, now - 20); wordAt <= now && wordsEnd < self.text.length; wordAt += 10) {
          const word = /^.*?[\s\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/su.exec(self.text.slice(wordsEnd));
          wordsEnd = word ? wordsEnd + word[0].length : isWhole ? self.text.length : wordsEnd;
        }
        return self.text.slice(0, wordsEnd);
      }
      recent = recent.filter(({ at }) => now - at < smoothMs);
      const held = recent.reduce((sum, { at, length }) => sum + length * (1 - (now - at) / smoothMs), 0);
      return self.text.slice(0, self.text.length - Math.floor(held)).replace(/[\ud800-\udbff]$/, "");
    },
  };
  return self;
}

/** @type {(element: Element, text: string) => void} */
function paragraphs(element, text) {
  text.split(/\n\n+/).forEach((paragraph, index) => {
    const block = element.children[index] ?? element.appendChild(document.createElement("p"));
    block.setAttribute("style", "white-space: pre-wrap");
    if (block.textContent != paragraph) block.textContent = paragraph;
  });
}

/** @type {(text: string) => string} */
function firstSentences(text) {
  return text
    .split("\n\n")
    .flatMap((paragraph) => /^.+?(?:。|\.(?= )|$)/m.exec(paragraph.trim()) ?? [])
    .join("\n\n");
}
