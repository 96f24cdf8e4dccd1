// Gathers the page's mutations, and flattens those of one frame into the text nodes that they touched.
// Nodes of a frame's document fail `instanceof`, so they are told apart by `nodeType`.

/** The most mutation records that wait for a frame. A hidden page has no frames. */
const MAX_RECORDS = 500;

/** The most documents and shadow roots that are observed. Some toolkits make dozens for each message. */
const MAX_ROOTS = 10_000;

/** A selector is looked for in the document, and in this many of the latest roots. */
const MAX_ROOTS_QUERIED = 500;

/** The most elements that are searched for shadow roots and frames. */
const MAX_SEARCHED = 20_000;

const OBSERVED = {
  subtree: true,
  childList: true,
  characterDataOldValue: true,
  attributeFilter: ["class", "style", "hidden", "open"],
};

/**
 * A text node that is new or has changed.
 * @typedef {object} Edit
 * @property {Text} node
 * @property {Node} scope the node that was changed to bring this about
 * @property {string | null | undefined} old the text that stood there before, if that is known
 * @property {boolean} isInNewElement the text came with an element around it
 * @property {boolean} [isTaken] it is part of one answer, and so of no other
 */

/**
 * In each list, the latest comes first.
 * @typedef {object} Changes
 * @property {Edit[]} edits
 * @property {Node[]} added nodes that were added or whose text changed
 * @property {Node[]} restyled elements whose class, style or `hidden` changed
 * @property {boolean} isCut there were more changes than were looked at
 * @property {number} growth by how many characters the page grew
 * @property {(edit: Edit) => boolean} isNew whether the page has more of this text than before: an
 *   app that renders the whole chat again adds the prompt anew, but also removes it
 */

/** @type {(node: any) => Document | ShadowRoot | null | undefined} */
const rootInside = (node) => node.shadowRoot ?? node.contentDocument;

/**
 * Returns the length of a node's text. A text node has `length`, which saves copying its text.
 * @type {(node: any) => number}
 */
const lengthOf = (node) => (node.nodeType == Node.TEXT_NODE ? node.length : (node.textContent?.length ?? 0));

/**
 * Makes a function that visits the text nodes in a node, from the last to the first, until the budget of nodes is
 * spent.
 * @type {(budget: { nodes: number }, onRoot: (root: Node) => void) => (node: Node, visit: (text: Text) => void) => void}
 */
const createWalker = (budget, onRoot) =>
  function walk(node, visit) {
    if (budget.nodes-- <= 0) return;
    if (node.nodeType == Node.TEXT_NODE) return visit(/** @type {Text} */ (node));
    const root = rootInside(node);
    if (root) {
      onRoot(root);
      walk(root, visit);
    }
    for (let child = node.lastChild; child && budget.nodes > 0; child = child.previousSibling) walk(child, visit);
  };

/**
 * Counts, for each text, how many more nodes hold it than before.
 * @type {(edited: Map<Node, Edit>, removed: Node[], maxNodes: number) => Map<string, number>}
 */
const countGains = (edited, removed, maxNodes) => {
  const gains = new Map();
  const count = (/** @type {Text} */ { data }, /** @type {number} */ gain) =>
    gains.set(data, (gains.get(data) ?? 0) + gain);
  for (const { node, scope, old } of edited.values()) {
    if (node.isConnected && (node != scope || old != node.data)) count(node, 1);
  }
  const walk = createWalker({ nodes: maxNodes }, () => {});
  for (const node of removed) {
    // What came and went within the frame was never on the screen.
    walk(node, (text) => {
      if (text.isConnected || !edited.has(text)) count(text, -1);
    });
  }
  return gains;
};

/**
 * Turns a frame's mutation records into its changes. Answers grow at the end, so only the latest records and the last
 * nodes are looked at: a page that renders thousands of nodes must not pay for them twice.
 * @type {(records: MutationRecord[], maxNodes: number, onRoot: (root: Node) => void, concerns: (node: Node) => boolean) => Changes}
 */
const flatten = (records, maxNodes, onRoot, concerns) => {
  /** @type {Map<Node, Edit>} */
  const edited = new Map();
  /** @type {Node[]} */
  const added = [];
  /** @type {Node[]} */
  const restyled = [];
  /** @type {Node[]} */
  const removed = [];
  const budget = { nodes: maxNodes };
  const walk = createWalker(budget, onRoot);
  let growth = 0;

  /** @type {(node: Node, scope: Node, old: Edit["old"]) => void} */
  const noteChanged = (node, scope, old) => {
    // Only elements and texts count. Frameworks mark their places with comments, which have no box.
    if (node.isConnected && node.nodeType <= Node.TEXT_NODE) added.push(node);
    // The records are read from the latest to the earliest, so the earliest `old` is the one that stays.
    walk(node, (text) => edited.set(text, { node: text, scope, old, isInNewElement: text != node }));
  };

  for (const record of records.toReversed()) {
    const { type, target: scope } = record;
    if (!concerns(scope)) continue;
    if (type == "attributes") {
      restyled.push(scope);
    } else if (type == "characterData") {
      noteChanged(scope, scope, record.oldValue);
    } else {
      const { addedNodes, removedNodes } = record;
      const old = removedNodes.length == 1 ? removedNodes[0].nodeValue : null;
      for (let index = addedNodes.length - 1; index >= 0; index--) {
        growth += lengthOf(addedNodes[index]);
        noteChanged(addedNodes[index], scope, old);
      }
      for (let index = removedNodes.length - 1; index >= 0; index--) {
        growth -= lengthOf(removedNodes[index]);
        removed.push(removedNodes[index]);
      }
    }
  }
  const edits = [...edited.values()].filter(({ node }) => node.isConnected && concerns(node));
  for (const { node, scope, old } of edits) {
    if (node == scope) growth += node.length - (old?.length ?? 0);
  }

  /** @type {Map<string, number> | undefined} */
  let gains;
  const isNew = (/** @type {Edit} */ { node }) => {
    gains ??= countGains(edited, removed, maxNodes);
    return (gains.get(node.data) ?? 0) > 0;
  };
  const isCut = budget.nodes <= 0 || records.length >= MAX_RECORDS;
  return { edits, added, restyled, isCut, growth, isNew };
};

/**
 * Observes the document, and the shadow roots and frames that it is told of or comes across.
 * @param {() => void} onChange called at the first change after each frame
 */
export function observeChanges(onChange) {
  /** @type {MutationRecord[]} */
  let pending = [];
  /** @type {MutationRecord[]} */
  let ofThisFrame = [];
  /** @type {Set<Node>} */
  const roots = new Set();
  const observer = new MutationObserver((batch) => {
    if (!pending.length) onChange();
    pending = pending.concat(batch);
    if (pending.length > MAX_RECORDS) pending = pending.slice(-MAX_RECORDS);
  });

  const observe = (/** @type {Node} */ root) => {
    if (roots.size >= MAX_ROOTS || roots.has(root)) return;
    roots.add(root);
    observer.observe(root, OBSERVED);
  };
  observe(document);

  const findAll = (/** @type {string} */ selector) => {
    // The first root is the document.
    const latest = [.../** @type {Set<Document>} */ (roots)].slice(1).slice(-MAX_ROOTS_QUERIED);
    return [document, ...latest].flatMap((root) => [...root.querySelectorAll(selector)]);
  };

  return {
    /** @type {(node: any) => void} */
    observeAround(node) {
      for (let root = node.getRootNode?.(); root; root = root.host?.getRootNode()) observe(root);
    },
    searchForRoots() {
      let left = MAX_SEARCHED;
      for (const root of /** @type {Set<Document>} */ (roots)) {
        for (const element of root.querySelectorAll("*")) {
          if (left-- <= 0) return;
          const inner = rootInside(element);
          if (inner) observe(inner);
        }
      }
    },
    findAll,
    /** @type {(target: Element | string) => boolean} */
    has(target) {
      try {
        return typeof target == "string" ? findAll(target).length > 0 : target.isConnected;
      } catch {
        // The app's selector is not valid.
        return false;
      }
    },
    beginFrame() {
      ofThisFrame = pending;
      pending = [];
    },
    /** @type {(maxNodes: number, concerns?: (node: Node) => boolean) => Changes} */
    changes: (maxNodes, concerns) => flatten(ofThisFrame, maxNodes, observe, concerns ?? (() => true)),
    disconnect: () => observer.disconnect(),
  };
}
