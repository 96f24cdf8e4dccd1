// Flattens a frame's mutation records into the text nodes that they touched, and walks the page for
// text and shadow roots. `src/screen/page.rs` says why this is done in JavaScript.

/**
 * A text node that is new or has changed.
 * @typedef {object} Edit
 * @property {Text} node
 * @property {Node} scope the node that was changed to bring this about
 * @property {string | null | undefined} old the text that stood there before, if that is known
 */

/**
 * In each list, the latest comes first.
 * @typedef {object} Changes
 * @property {Edit[]} edits
 * @property {Node[]} added nodes that were added or whose text changed
 * @property {Node[]} restyled elements whose class, style or `hidden` changed
 * @property {ShadowRoot[]} roots shadow roots that were added
 * @property {number} growth by how many characters the page grew
 * @property {(text: string) => boolean} isNew whether the page has more of this text than before: an
 *   app that renders the whole chat again adds the prompt anew, but also removes it
 */

/**
 * Answers grow at the end, so only the latest records and the last nodes are looked at: a page that
 * renders thousands of nodes must not pay for it twice.
 * @param {MutationRecord[]} records
 * @param {number} maxNodes
 * @param {(node: Node) => boolean} [concerns] leaves out the changes of other nodes
 * @returns {Changes}
 */
export function flatten(records, maxNodes, concerns = () => true) {
  /** @type {Map<Node, Edit>} */
  const edited = new Map();
  /** @type {Node[][]} */
  const [added, restyled, removals] = [[], [], []];
  /** @type {ShadowRoot[]} */
  const roots = [];
  /** @type {string[] | undefined} */
  let removed;
  let [growth, budget] = [0, maxNodes];

  /** @type {(node: Node & { shadowRoot?: ShadowRoot | null }, visit: (text: Text) => void) => void} */
  const walk = (node, visit) => {
    if (budget-- <= 0) return;
    if (node instanceof Text) visit(node);
    if (node.shadowRoot) walk((roots[roots.length] = node.shadowRoot), visit);
    for (let child = node.lastChild; child && budget > 0; child = child.previousSibling) walk(child, visit);
  };
  const length = (/** @type {Node} */ node) => node.textContent?.length ?? 0;

  for (const { type, target: scope, addedNodes, removedNodes, oldValue } of [...records].reverse()) {
    if (!concerns(scope)) continue;
    const old = removedNodes.length == 1 ? removedNodes[0].nodeValue : oldValue;
    if (type == "attributes") restyled.push(scope);
    for (const node of type == "characterData" ? [scope] : [...addedNodes].reverse()) {
      if (node != scope) growth += length(node);
      // Frameworks mark their places with comments, which have no box.
      if (node.isConnected && node.nodeType < 4) added.push(node);
      // We go back in time, so an earlier state replaces a later one.
      walk(node, (node) => edited.set(node, { node, scope, old }));
    }
    for (const node of [...removedNodes].reverse()) growth -= length((removals[removals.length] = node));
  }
  const edits = [...edited.values()].filter(({ node }) => node.isConnected && concerns(node));
  for (const { node, scope, old } of edits) if (node == scope) growth += node.length - (old?.length ?? 0);

  const isNew = (/** @type {string} */ text) => {
    if (!removed) {
      [removed, budget] = [[], maxNodes];
      // What came and went within the frame was never on the screen.
      for (const node of removals)
        walk(node, (node) => (node.isConnected || !edited.has(node)) && removed?.push(node.data));
    }
    const fresh = [...edited.values()].filter(
      ({ node, scope, old }) => node.isConnected && node.data == text && (node != scope || old != text),
    );
    return fresh.length > removed.filter((gone) => gone == text).length;
  };
  return { edits, added, restyled, roots, growth, isNew };
}

/**
 * The last `length` characters or so that come before a node in the document.
 * @param {Node} node
 * @param {number} length
 */
export function textBefore(node, length) {
  const walker = document.createTreeWalker(node.getRootNode(), NodeFilter.SHOW_TEXT);
  let text = "";
  walker.currentNode = node;
  for (let steps = length; steps-- && text.length < length && walker.previousNode();) {
    text = walker.currentNode.nodeValue?.slice(-length) + text;
  }
  return text;
}

/**
 * The open shadow roots among the first `maxElements` elements of the page.
 * @param {number} maxElements
 * @returns {Node[]} with the document first
 */
export function findRoots(maxElements) {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (const { shadowRoot } of root.querySelectorAll("*")) {
      if (maxElements-- <= 0) return roots;
      if (shadowRoot) roots.push(shadowRoot);
    }
  }
  return roots;
}
