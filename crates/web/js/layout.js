// Tells where nodes are and whether they can be seen. These functions run after the browser's own layout of a frame,
// so they force no layout.

/**
 * A box as it would lie if nothing were scrolled, so that scrolling is no movement.
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Area
 */

/** @typedef {Element | string} Target an element, or a selector */

/** An animation of up to this long is over before a person could mind it. */
const QUICK_FADE_MS = 1000;

/** The delay before a word fades in is capped at this. */
const MAX_FADE_DELAY_MS = 5000;

/** How long the kit waits for the entry from Element Timing. */
const PRESENTATION_MS = 500;

const isText = (/** @type {Node} */ node) => node.nodeType == Node.TEXT_NODE;

/**
 * The node if it is an element, then the elements around it, across shadow roots and frames.
 * @param {any} node
 * @returns {Element[]}
 */
export function elementsAround(node) {
  const elements = [];
  // A frame's document leads on to its frame, and a shadow root to its host. A link has a `host` too, but also a name.
  for (; node; node = node.parentNode ?? node.defaultView?.frameElement ?? (!node.localName && node.host)) {
    if (node.nodeType == Node.ELEMENT_NODE) elements.push(node);
    if (node == document) break;
  }
  return elements;
}

/**
 * Returns the nearest element around a node whose `display` does not match `skippedDisplays`.
 * @type {(node: Node, skippedDisplays: RegExp) => Element | undefined}
 */
const boxAround = (node, skippedDisplays) =>
  elementsAround(node).find((element) => !skippedDisplays.test(getComputedStyle(element).display));

/**
 * Whether a target is among these elements.
 * @param {Element[]} elements
 * @param {Target} target
 */
export function includesTarget(elements, target) {
  try {
    return elements.some((element) => (typeof target == "string" ? element.matches(target) : element == target));
  } catch {
    // The app's selector is not valid.
    return false;
  }
}

/**
 * Returns a function that tells whether a node concerns one answer. All nodes do, except those in the targets of
 * other answers.
 * @param {Target | undefined} own
 * @param {Target[]} targets
 * @returns {(node: Node) => boolean}
 */
export function concerning(own, targets) {
  return (node) => {
    const elements = elementsAround(node);
    const isAround = (/** @type {Target | undefined} */ target) => !!target && includesTarget(elements, target);
    return isAround(own) || !targets.some(isAround);
  };
}

/** @type {(text: Text, offset: number) => DOMRect | undefined} */
const firstLineOf = (text, offset) => {
  const range = new Range();
  range.setEnd(text, text.length);
  range.setStart(text, Math.min(offset, text.length));
  return [...range.getClientRects()].find(({ width }) => width);
};

/**
 * Where a node is, if it is laid out where a person could scroll to it. It may still be transparent.
 * @param {any} node
 * @param {number} offset in a text node, the character whose line is measured
 * @returns {Area | undefined}
 */
export function areaOf(node, offset) {
  const box = boxAround(node, /^contents$/);
  if (!box || box.checkVisibility?.({ checkVisibilityCSS: true }) === false) return;
  if (isText(node) && box.matches("details:not([open])")) return;
  const rect = isText(node) ? firstLineOf(node, offset) : node.getBoundingClientRect();
  if (!rect?.width || !rect.height) return;
  let { left, top } = rect;
  for (const element of elementsAround(node)) {
    // This is a collapsed panel, or the one-pixel box that holds text for screen readers.
    const isFlat = element.clientHeight <= 1 || element.clientWidth <= 1;
    if (isFlat && getComputedStyle(element).overflow != "visible" && !element.matches("html,body,svg")) return;
    if (element != node) {
      left += element.scrollLeft;
      top += element.scrollTop;
    }
  }
  // A box left of the page is out of sight. One above it may not be: a list that grows upwards has a negative scroll
  // position.
  if (left + rect.width > 0) return { left, top, right: left + rect.width, bottom: top + rect.height };
}

/**
 * How opaque a node is, with all that is around it.
 * @param {Node} node
 */
export function opacityOf(node) {
  return elementsAround(node).reduce((opacity, element) => opacity * +getComputedStyle(element).opacity, 1);
}

/**
 * Whether everything that makes a node faint is a short animation.
 * @param {Node} node
 */
export function fadesQuickly(node) {
  const isQuick = (/** @type {Animation} */ { effect }) => Number(effect?.getTiming().duration) <= QUICK_FADE_MS;
  const faint = elementsAround(node).filter((element) => +getComputedStyle(element).opacity < 0.5);
  return faint.every((element) => element.getAnimations().some(isQuick));
}

/**
 * How long a text stays transparent before it fades in. Apps stagger the words that arrive together.
 * @param {Node} text
 */
export function fadeDelayOf(text) {
  const [animation] = text.parentElement?.getAnimations() ?? [];
  const delayMs = (animation?.effect?.getTiming().delay ?? 0) - Number(animation?.currentTime ?? 0);
  return Math.min(Math.max(delayMs, 0), MAX_FADE_DELAY_MS);
}

/**
 * The corner at which text starts, or would: in an element, or on the line of a text node.
 * @param {Node} node
 * @param {Area} area where the node is
 * @returns {Area} with no size
 */
export function startOfText(node, { left, top, right, bottom }) {
  const style = getComputedStyle(elementsAround(node)[0]);
  const pixels = (/** @type {string} */ name) => parseFloat(style.getPropertyValue(name)) || 0;
  const inset = (/** @type {string} */ side) =>
    isText(node) ? 0 : pixels(`border-${side}-width`) + pixels(`padding-${side}`);
  const x = style.direction == "rtl" ? right - inset("right") : left + inset("left");
  // Glyphs stand in the middle of their line.
  const lineHeight = isText(node) && pixels("line-height");
  const y = top + inset("top") - (lineHeight ? Math.floor((lineHeight - bottom + top) / 2) : 0);
  return { left: x, top: y, right: x, bottom: y };
}

/**
 * Whether there is anything to see in a node. An empty box does not count as a reaction.
 * @param {any} node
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
    !!node.textContent?.trim() || (!isText(node) && [node, ...node.querySelectorAll("*")].slice(0, 12).some(draws))
  );
}

/**
 * Asks Chromium when a text's block reaches the display, which no callback of ours can tell. That
 * needs an attribute, the only change that the kit makes to a page. No entry comes if the block has
 * shown text before.
 * @param {Node} text
 * @returns {{ at?: number } | undefined} an object whose `at` is set within a few frames
 */
export function timePresentation(text) {
  const block = boxAround(text, /^(inline|contents)$/);
  if (block?.ownerDocument != document || !PerformanceObserver.supportedEntryTypes.includes("element")) return;
  /** @type {{ at?: number }} */
  const result = {};
  const frameAt = performance.now();
  const isUnmarked = !block.hasAttribute("elementtiming");
  const observer = new PerformanceObserver((list) => {
    for (const { element, identifier, renderTime } of /** @type {any[]} */ (list.getEntries())) {
      // An app that renders Markdown may have replaced the block by now.
      const isAboutBlock = element ? element == block : identifier == "firstink" && !block.isConnected;
      if (isAboutBlock && renderTime > frameAt - 20) result.at ??= renderTime;
    }
  });
  observer.observe({ type: "element" });
  if (isUnmarked) block.setAttribute("elementtiming", "firstink");
  setTimeout(() => {
    observer.disconnect();
    if (isUnmarked) block.removeAttribute("elementtiming");
  }, PRESENTATION_MS);
  return result;
}
