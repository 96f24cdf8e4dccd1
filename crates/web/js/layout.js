// Where things are and whether they can be seen. All this is asked after the browser's own layout of
// a frame, so it forces none. `src/screen/page.rs` says why these questions are put in JavaScript.

/**
 * A box as it would lie if nothing were scrolled, so that scrolling is no movement.
 * @typedef {[left: number, top: number, right: number, bottom: number]} Area
 */

/** @type {(node: any) => Element[]} */
const outwards = (node) =>
  node ? [...(node.nodeType == 1 ? [node] : []), ...outwards(node.parentNode ?? node.host)] : [];

/** @type {(node: Node, passedOver: RegExp) => Element | undefined} */
const boxAround = (node, passedOver) =>
  outwards(node).find((element) => !passedOver.test(getComputedStyle(element).display));

/**
 * The node if it is an element, then the elements around it, across shadow roots.
 * @param {Node} node
 */
export function elementsAround(node) {
  return outwards(node);
}

/**
 * Whether `place`, an element or a selector, is among these elements. No place means the whole page.
 * @param {Element[]} elements
 * @param {Element | string | undefined} place
 */
export function includesPlace(elements, place) {
  try {
    return !place || elements.some((element) => (typeof place == "string" ? element.matches(place) : element == place));
  } catch {
    // The app's selector is not valid.
    return false;
  }
}

/**
 * A test of whether a node concerns one answer: all do but those in the places of other answers.
 * @param {Element | string | undefined} own
 * @param {(Element | string | undefined)[]} places
 * @returns {(node: Node) => boolean}
 */
export function concerning(own, places) {
  return (node) => {
    const holds = (/** @type {typeof own} */ place) => place && includesPlace(outwards(node), place);
    return holds(own) || !places.some(holds);
  };
}

/**
 * Where a node is, if a person could see it by scrolling at most.
 * @param {Node} node
 * @param {number} offset of a text node, the first line from this character on is meant
 * @param {boolean} needsOpacity whether what is transparent, as at the start of a fade-in, is unseen
 * @returns {Area | undefined}
 */
export function visibleArea(node, offset, needsOpacity) {
  const box = boxAround(node, /^contents$/);
  if (!box || box.checkVisibility?.({ checkVisibilityCSS: true, checkOpacity: needsOpacity }) === false) return;
  let rect;
  if (node instanceof Text) {
    if (box.matches("details:not([open])")) return;
    const range = new Range();
    range.setEnd(node, node.length);
    range.setStart(node, Math.min(offset, node.length));
    rect = [...range.getClientRects()].find(({ width }) => width);
  } else {
    rect = /** @type {Element} */ (node).getBoundingClientRect();
  }
  if (!rect?.width || !rect.height) return;
  let { left, top } = rect;
  for (const element of outwards(node)) {
    // A collapsed panel, or the one-pixel box that holds text for screen readers.
    const isFlat = element.clientHeight <= 1 || element.clientWidth <= 1;
    if (isFlat && getComputedStyle(element).overflow != "visible" && !element.matches("html,body,svg")) return;
    if (element != node) [left, top] = [left + element.scrollLeft, top + element.scrollTop];
  }
  // A list that grows upwards has a negative scroll position, so only the left edge is telling.
  if (left + rect.width > 0) return [left, top, left + rect.width, top + rect.height];
}

/**
 * The corner at which text starts, or would: in an element, or on the line of a text node.
 * @param {Node} node
 * @param {Area} area where the node is
 * @returns {Area} with no size
 */
export function startOfText(node, [left, top, right, bottom]) {
  const style = getComputedStyle(outwards(node)[0]);
  const pixels = (/** @type {string} */ name) => parseFloat(style.getPropertyValue(name));
  const inset = (/** @type {string} */ side) =>
    node instanceof Text ? 0 : pixels(`border-${side}-width`) + pixels(`padding-${side}`);
  const x = style.direction == "rtl" ? right - inset("right") : left + inset("left");
  // Glyphs stand in the middle of their line.
  const y =
    top + inset("top") - ((node instanceof Text && Math.floor((pixels("line-height") - bottom + top) / 2)) || 0);
  return [x, y, x, y];
}

/**
 * Whether there is anything to see in a node: an empty box is no reaction.
 * @param {Node} node
 */
export function drawsSomething(node) {
  const draws = (/** @type {Element} */ element) => {
    const { backgroundColor, backgroundImage, borderTopWidth } = getComputedStyle(element);
    return (
      element.matches("img,svg,canvas,video,progress") ||
      element.shadowRoot ||
      backgroundColor + backgroundImage + borderTopWidth != "rgba(0, 0, 0, 0)none0px" ||
      ["::before", "::after"].some((part) => getComputedStyle(element, part).content != "none")
    );
  };
  return (
    !!node.textContent?.trim() ||
    (node instanceof Element && [node, ...node.querySelectorAll("*")].slice(0, 12).some(draws))
  );
}

/**
 * Asks Chromium when a text's block reaches the display, which no callback of ours can tell. That
 * needs an attribute, the only change that the kit makes to a page. No entry comes if the block has
 * shown text before.
 * @param {Node} text
 * @returns {{ at?: number } | undefined} gets its time within a few frames
 */
export function timePresentation(text) {
  const block = boxAround(text, /^(inline|contents)$/);
  if (!block || !PerformanceObserver.supportedEntryTypes.includes("element")) return;
  /** @type {{ at?: number }} */
  const result = {};
  const [frameAt, isOurs] = [performance.now(), !block.hasAttribute("elementtiming")];
  const observer = new PerformanceObserver((list) => {
    for (const { element, identifier, renderTime } of /** @type {any[]} */ (list.getEntries())) {
      // An app that renders Markdown may have replaced the block by now.
      const isAboutBlock = element ? element == block : identifier == "firstink" && !block.isConnected;
      if (isAboutBlock && renderTime > frameAt - 20) result.at ??= renderTime;
    }
  });
  observer.observe({ type: "element" });
  if (isOurs) block.setAttribute("elementtiming", "firstink");
  setTimeout(() => {
    observer.disconnect();
    if (isOurs) block.removeAttribute("elementtiming");
  }, 500);
  return result;
}
