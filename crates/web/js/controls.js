// What kind of thing a node is: a control, the box that a prompt is typed in, a sign of work under
// way. `src/screen/page.rs` says why these questions are put in JavaScript.

const EDITABLE =
  "textarea,input:is([type=text],[type=search],:not([type])),[contenteditable]:not([contenteditable=false])";

/** The selectors of `Likeness` in `src/screen/page.rs`, in its order. */
const LIKENESSES = [
  EDITABLE,
  "button,a,input,[role],[onclick],[tabindex]",
  `button,${EDITABLE}`,
  "form",
  "[data-firstink-skeleton]",
  "[aria-busy=true],[role=status],[role=progressbar],progress",
];

/**
 * The nearest element of a kind that is or holds a node.
 * @param {any} node
 * @param {number} likeness
 * @returns {Element | null | undefined}
 */
export function nearest(node, likeness) {
  return (node?.closest ? node : node?.parentElement)?.closest(LIKENESSES[likeness]);
}

/**
 * The elements of a kind within a node.
 * @param {any} node
 * @param {number} likeness
 * @returns {ArrayLike<Element>}
 */
export function within(node, likeness) {
  return node.querySelectorAll?.(LIKENESSES[likeness]) ?? [];
}

/**
 * What a gesture probably sends: the text in the box, or the words of a suggestion that was clicked.
 * @param {HTMLButtonElement} target or any other element
 * @param {HTMLInputElement | undefined} lastTypedIn
 * @returns {string | undefined}
 */
export function promptOf(target, lastTypedIn) {
  const words = (/** @type {any} */ source) => `${source?.value || source?.textContent || ""}`.trim();
  const suggestion = words(target?.closest?.("button,a,[role=button]"));
  const box = lastTypedIn?.isConnected
    ? lastTypedIn
    : /** @type {typeof lastTypedIn} */ (document.querySelector(EDITABLE));
  const isInAnotherForm = box?.form && target?.form && box.form != target.form;
  // A short label is "Send".
  return words(!isInAnotherForm && box) || (suggestion.length > 8 ? suggestion : undefined);
}

/**
 * If a node holds the echoed prompt: its last part that does not, or else the node itself.
 * @param {Node} node
 * @param {string | undefined} prompt
 * @returns {Node | undefined}
 */
export function besideEcho(node, prompt) {
  const echoes = (/** @type {Node | null | undefined} */ node) =>
    prompt && node?.textContent?.includes(prompt.slice(0, 24));
  if (!echoes(node)) return;
  let last = /** @type {Element | null | undefined} */ (node);
  while (echoes(last)) last = last?.lastElementChild;
  return last ?? node;
}

/**
 * Whether a node has text, and whether that trails off as "Typing…" does: 0, 1 or 2.
 * @param {Node} node
 */
export function wordiness(node) {
  const text = node.textContent?.trim();
  return text ? (/(…|\.\.\.)$/.test(text.slice(-3)) ? 2 : 1) : 0;
}
