// Reads the page's text around a node.

/** @type {(node: Node, whatToShow: number) => TreeWalker} */
const walkerAt = (node, whatToShow) => {
  const walker = document.createTreeWalker(node.getRootNode(), whatToShow);
  walker.currentNode = node;
  return walker;
};

/**
 * Whether an element is part of a line. A span of one word counts whatever its style, because words that fade in one
 * by one may be the items of a flex box, which makes each a block.
 */
const isInline = (/** @type {Element} */ element) =>
  /^(inline|contents)/.test(getComputedStyle(element).display) ||
  (element.localName == "span" && !/\S\s\S/.test(`${element.textContent}`));

/**
 * The element on whose lines a text node stands.
 * @param {Node} node
 */
export function blockOf(node) {
  let element = node.parentElement;
  while (element?.parentElement && isInline(element)) element = element.parentElement;
  return element;
}

/**
 * The last `length` characters or so that come before a node in the document.
 * @param {Node} node
 * @param {number} length
 */
export function textBefore(node, length) {
  const walker = walkerAt(node, NodeFilter.SHOW_TEXT);
  let text = "";
  for (let steps = 0; steps < length && text.length < length && walker.previousNode(); steps++) {
    text = walker.currentNode.nodeValue?.slice(-length) + text;
  }
  return text;
}

/**
 * Returns the same as `textBefore`, with a line break wherever the page has one. This needs the page's styles.
 * @param {Node} node
 * @param {number} length
 */
export function linesBefore(node, length) {
  const walker = walkerAt(node, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  let block = blockOf(node);
  let text = "";
  for (let steps = 0; steps < 3 * length && text.length < length && walker.previousNode(); steps++) {
    const { nodeName, nodeValue } = walker.currentNode;
    if (nodeName == "BR") text = `\n${text}`;
    if (!nodeValue) continue;
    const previousBlock = blockOf(walker.currentNode);
    text = nodeValue.slice(-length) + (previousBlock == block ? "" : "\n") + text;
    block = previousBlock;
  }
  return text;
}

/**
 * Whether a node has any text.
 * @param {Node} node
 */
export function hasText(node) {
  return /\S/.test(node.textContent ?? "");
}

/**
 * Whether a node's text trails off, as "Typing…" does.
 * @param {Node} node
 */
export function trailsOff(node) {
  return /(…|\.\.\.)$/.test(`${node.textContent}`.trimEnd().slice(-3));
}

/**
 * Whether a node holds the question that the person asked.
 * @param {Node | null | undefined} node
 * @param {string} question
 */
export function echoes(node, question) {
  return !!question && !!node?.textContent?.includes(question.slice(0, 24));
}

/**
 * The last part of a node that does not hold the echoed question, or else the node itself.
 * @param {Node} node
 * @param {string} question
 * @returns {Node}
 */
export function besideEcho(node, question) {
  let last = /** @type {Element | null | undefined} */ (node);
  while (echoes(last, question)) last = last?.lastElementChild;
  return last ?? node;
}
