// What a gesture was made on, and what it may have sent.

const EDITABLE =
  "textarea,input:is([type=text],[type=search],:not([type])),[contenteditable]:not([contenteditable=false])";

/** A button's label of up to this many characters is a word such as "Send", and not a suggested question. */
const MAX_LABEL = 8;

/** How much of a question is kept while its answer is awaited. */
const MAX_QUESTION = 2000;

/**
 * The nearest element that matches a selector, and is or holds a node.
 * @param {any} node
 * @param {string} selector
 * @returns {Element | null | undefined}
 */
export function nearest(node, selector) {
  return (node?.closest ? node : node?.parentElement)?.closest(selector);
}

/**
 * Whether a node is or holds an element that matches a selector.
 * @param {any} node
 * @param {string} selector
 */
export function holds(node, selector) {
  const element = node.matches ? node : node.parentElement;
  return !!(element?.matches(selector) || node.querySelector?.(selector));
}

/**
 * The text box that is or holds a node.
 * @param {Node} node
 */
export function textBoxAround(node) {
  return nearest(node, EDITABLE);
}

/**
 * The text in a box, or the label of a button.
 * @param {any} element
 */
export function wordsIn(element) {
  const words = element?.matches(EDITABLE) ? (element.value ?? element.textContent) : element?.textContent;
  return `${words ?? ""}`.trim().slice(0, MAX_QUESTION);
}

/**
 * The box whose text a gesture may send. It may be empty.
 * @param {HTMLButtonElement} target or any other node
 * @param {Element} [lastTypedIn]
 */
export function textBoxFor(target, lastTypedIn) {
  const page = target.ownerDocument ?? document;
  const isOnThisPage = lastTypedIn?.isConnected && lastTypedIn.ownerDocument == page;
  const boxes = /** @type {HTMLInputElement[]} */ ([
    textBoxAround(target),
    isOnThisPage && lastTypedIn,
    ...page.querySelectorAll(EDITABLE),
  ]);
  // A box in another form than the target's is ruled out.
  const candidates = boxes.filter((box) => box && !(box.form && target.form && box.form != target.form));
  return (isOnThisPage ? undefined : candidates.find(wordsIn)) ?? candidates[0];
}

/**
 * The words of a suggested question that was clicked, or nothing.
 * @param {Node} target
 */
export function suggestionAt(target) {
  const label = wordsIn(nearest(target, "button,a,[role=button]"));
  return label.length > MAX_LABEL ? label : "";
}

/**
 * Returns a name by which a text box is recognised later. Apps replace the element itself between questions.
 * @param {Element} box
 */
export function nameOfTextBox(box) {
  return [box.localName, box.getAttribute("name"), box.getAttribute("type")].join();
}

/** @type {(target: Node) => string} */
const describeButton = (target) => {
  const button = nearest(target, "button,[role=button],input");
  const names = ["aria-label", "title", "id", "data-testid", "value"].map((name) => button?.getAttribute(name));
  const label = wordsIn(button);
  return [...names, label.length <= 2 * MAX_LABEL && label].join(" ").replaceAll("_", " ");
};

/**
 * Whether a click was on a button that is named as one that stops an answer.
 * @param {Node} target
 */
export function isStopButton(target) {
  return /\b(stop|abort|interrupt|cancel)/i.test(describeButton(target));
}

/**
 * Whether a click was on a button that is named as one that asks for an answer.
 * @param {Node} target
 */
export function isSendButton(target) {
  return /\b(send|submit|ask\b|regenerate|retry)/i.test(describeButton(target));
}
