import { Playback, announce } from "./playback.js";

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
 * @typedef {object} Turn
 * @property {Element} element
 * @property {(more: string) => void} reasoning
 * @property {(more: string) => void} content
 * @property {Playback["end"]} end
 * @property {(ask: (deeper: Turn) => void) => void} onDeeper The button under a fast answer starts a second turn. `ask` fills it.
 */

/**
 * Shows one answer and its wait. Call it at the click, before the request.
 * @param {HTMLTemplateElement} template
 * @param {Element} parent
 * @param {(element: Element, text: string) => void} [render] your own Markdown renderer; it gets all the text so far
 * @returns {Turn}
 */
export function startTurn(template, parent, render) {
  const root = parent.appendChild(/** @type {Element} */ (template.content.children[0].cloneNode(true)));
  const status = root.appendChild(document.createElement("p"));
  status.className = "ink-status";
  status.setAttribute("role", "status");

  const { variant = "", reveal = "raw", smoothMs, delayMs, hold } = template.dataset;
  if (variant) /** @type {any} */ (window).firstink?.label({ variant });
  const playback = new Playback({
    variant,
    reveal,
    smoothMs: Number(smoothMs),
    delayMs: Number(delayMs),
    holdsAnswer: !!hold,
    thinks: !!root.querySelector(".ink-thoughts"),
  });

  /** @type {ReturnType<Playback["frame"]> | undefined} */
  let shown;
  function draw() {
    const frame = playback.frame();
    if (!frame.isOver) requestAnimationFrame(draw);
    if (frame == shown) return;
    for (const element of root.querySelectorAll("[data-slot]")) {
      const name = element.getAttribute("data-slot") ?? "";
      const slot = frame.slots[name];
      if (slot == shown?.slots[name]) continue;
      if (render) render(element, slot.text);
      else patch(element, slot.blocks);
    }
    for (const element of root.querySelectorAll("[data-show]")) {
      element.toggleAttribute("hidden", !frame.shows(element.getAttribute("data-show") ?? ""));
    }
    for (const [index, bars] of root.querySelectorAll("[data-promise] > *").entries()) {
      bars.toggleAttribute("hidden", index < frame.slots.answer.blocks.length);
    }
    announce(status, frame);
    shown = frame;
  }
  draw();

  /** @type {Turn["onDeeper"]} */
  function onDeeper(ask) {
    const button = root.querySelector("[data-action=deeper]");
    const deeper = template.content.querySelector("template");
    if (!button || !deeper) return;
    const start = () => {
      button.setAttribute("aria-disabled", "true");
      ask(startTurn(deeper, parent, render));
    };
    button.addEventListener("click", start, { once: true });
  }

  return {
    element: root,
    reasoning: (more) => playback.addReasoning(more),
    content: (more) => playback.addContent(more),
    end: (details) => playback.end(details),
    onDeeper,
  };
}

/**
 * Makes an element show these parts. It touches only what differs, so a reader's selection stays.
 * @type {(parent: Node, parts: import("./markdown.js").Part[]) => void}
 */
function patch(parent, parts) {
  while (parent.childNodes.length > parts.length) parent.lastChild?.remove();
  for (const [index, part] of parts.entries()) {
    const old = parent.childNodes[index];
    const node = typeof part == "string" ? patchedText(old, part) : patchedElement(old, part);
    if (!old) parent.appendChild(node);
    else if (node != old) old.replaceWith(node);
  }
}

/** @type {(old: Node | undefined, text: string) => Node} */
function patchedText(old, text) {
  if (!(old instanceof Text)) return new Text(text);
  if (!text.startsWith(old.data)) old.data = text;
  if (text != old.data) old.appendData(text.slice(old.length));
  return old;
}

/** @type {(old: Node | undefined, tree: import("./markdown.js").Tree) => Node} */
function patchedElement(old, { tag, attributes, children }) {
  const element = old instanceof Element && old.localName == tag ? old : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == undefined) element.removeAttribute(name);
    else if (element.getAttribute(name) != value) element.setAttribute(name, value);
  }
  patch(element, children);
  return element;
}
