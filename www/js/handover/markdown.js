// Reads Markdown into a tree, as the lab does. HTML stays text, and pictures are not loaded.

/** @typedef {{ tag: string, attributes: Record<string, string | undefined>, children: Part[] }} Tree */
/** @typedef {string | Tree} Part */

const MAX_DEPTH = 12;
const FENCE = /^\s*(```+|~~~+)[^`]*$/;
const HEADING = /^ {0,3}(#{1,6})(?:\s+|$)(.*?)(?:\s+#+)?\s*$/;
const UNDERLINE = /^ {0,3}(=+|-+)\s*$/;
const RULE = /^ {0,3}([-*_])(?:\s*\1){2,}\s*$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^ {0,3}(?:[-*+]|(\d{1,9})[.)])(?: {1,4}|$)/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
const WEB_LINK = /^(https?:\/\/|mailto:)/;

/** @type {(tag: string, children?: Part[], attributes?: Tree["attributes"]) => Tree} */
const tree = (tag, children = [], attributes = {}) => ({ tag, attributes, children });

/** @type {(text: string) => Tree[]} */
export function parseMarkdown(text) {
  const blocks = readBlocks(text.split(/\r?\n/), 0);
  for (const block of blocks) block.attributes.dir = directionOf(textOf(block));
  return blocks;
}

/** @type {(part: Part) => string} */
export function textOf(part) {
  if (typeof part == "string") return part;
  const isApart = ["ul", "ol", "table", "tr", "blockquote"].includes(part.tag);
  return part.children.map(textOf).join(isApart ? " " : "");
}

/**
 * The first letter would mislead, since a Hebrew sentence may well begin with a product's name.
 * @type {(text: string) => "rtl" | "ltr" | undefined}
 */
function directionOf(text) {
  const letters = text.match(/\p{Alphabetic}/gu) ?? [];
  const fromTheRight = letters.filter((letter) => /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(letter));
  if (fromTheRight.length > 0 && fromTheRight.length * 3 >= letters.length) return "rtl";
  return letters.length >= 24 ? "ltr" : undefined;
}

/**
 * Each of the readers below takes the lines of its block off the front of `lines`.
 * @type {(lines: string[], depth: number) => Tree[]}
 */
function readBlocks(lines, depth) {
  const blocks = [];
  while (lines.length > 0) {
    if (lines[0].trim()) blocks.push(readBlock(lines, depth));
    else lines.shift();
  }
  return blocks;
}

/** @type {(lines: string[], depth: number) => Tree} */
function readBlock(lines, depth) {
  if (FENCE.test(lines[0])) return readCode(lines);
  const heading = HEADING.exec(lines[0]);
  if (heading || RULE.test(lines[0])) {
    lines.shift();
    return heading ? headingOf(heading[2], heading[1].length) : tree("hr");
  }
  if (QUOTE.test(lines[0]) && depth < MAX_DEPTH) {
    const quoted = takeWhile(lines, (line) => QUOTE.test(line)).map((line) => line.replace(QUOTE, ""));
    return tree("blockquote", readBlocks(quoted, depth + 1));
  }
  if (ITEM.test(lines[0]) && depth < MAX_DEPTH) return readList(lines, depth);
  return startsTable(lines) ? readTable(lines) : readParagraph(lines);
}

/** @type {(lines: string[], isWanted: (line: string) => boolean) => string[]} */
function takeWhile(lines, isWanted) {
  const end = lines.findIndex((line) => !isWanted(line));
  return lines.splice(0, end < 0 ? lines.length : end);
}

/** @type {(line: string) => boolean} */
const isPlainLine = (line) => !!line.trim() && ![FENCE, HEADING, RULE, QUOTE, ITEM].some((start) => start.test(line));

/** @type {(lines: string[]) => boolean} */
const startsTable = ([head, rule = ""]) => head.includes("|") && TABLE_RULE.test(rule);

/** @type {(text: string, level: number) => Tree} */
const headingOf = (text, level) => tree("h3", readInline(text), { "data-level": `${level}` });

/** @type {(lines: string[]) => Tree} */
function readParagraph(lines) {
  const own = lines.splice(0, 1);
  while (lines.length > 0 && isPlainLine(lines[0]) && !UNDERLINE.test(lines[0]) && !startsTable(lines)) {
    own.push(...lines.splice(0, 1));
  }
  const text = own.map((line) => line.trimStart()).join("\n");
  if (UNDERLINE.test(lines[0] ?? "")) return headingOf(text, lines.shift()?.includes("=") ? 1 : 2);
  return tree("p", readInline(text.trimEnd()));
}

/** @type {(lines: string[]) => Tree} */
function readCode(lines) {
  const fence = lines.splice(0, 1)[0].replace(FENCE, "$1");
  const code = takeWhile(lines, (line) => !line.trim().startsWith(fence));
  lines.shift();
  return tree("pre", [code.join("\n")]);
}

/** @type {(lines: string[], depth: number) => Tree} */
function readList(lines, depth) {
  const start = ITEM.exec(lines[0])?.[1];
  const items = [];
  let isLoose = false;
  let marker = ITEM.exec(lines[0]);
  while (marker && !marker[1] == !start && !RULE.test(lines[0])) {
    isLoose ||= items.at(-1)?.at(-1) == "";
    const indent = " ".repeat(marker[0].length);
    const own = [lines.splice(0, 1)[0].slice(indent.length)];
    const belongs = (/** @type {string} */ line) =>
      !line.trim() || line.startsWith(indent) || (own.at(-1) != "" && isPlainLine(line));
    while (lines.length > 0 && belongs(lines[0])) {
      const [line] = lines.splice(0, 1);
      own.push(line.startsWith(indent) ? line.slice(indent.length) : line.trim());
    }
    isLoose ||= /\n\n\S/.test(own.join("\n"));
    items.push(own);
    marker = ITEM.exec(lines[0] ?? "");
  }
  // In a list without blank lines, an item's text is no paragraph.
  const partsOf = (/** @type {Tree} */ block) => (block.tag == "p" && !isLoose ? block.children : [block]);
  const children = items.map((own) => tree("li", readBlocks(own, depth + 1).flatMap(partsOf)));
  return start ? tree("ol", children, { start }) : tree("ul", children);
}

/** @type {(lines: string[]) => Tree} */
function readTable(lines) {
  const cellsOf = (/** @type {string} */ line) => line.replace(/^\s*\||\|\s*$/g, "").split(/(?<!\\)\|/);
  const [head, rule] = lines.splice(0, 2);
  const sides = cellsOf(rule).map((cell) => (/:-+:/.test(cell) ? "center" : /-:/.test(cell) ? "end" : "start"));
  /** @type {(line: string, tag: string) => Tree} */
  const row = (line, tag) => {
    const texts = cellsOf(line).map((text) => text.trim());
    const cells = sides.map((side, index) => tree(tag, readInline(texts[index] ?? ""), { "data-align": side }));
    return tree("tr", cells);
  };
  const body = takeWhile(lines, isPlainLine).map((line) => row(line, "td"));
  return tree("table", [row(head, "th"), ...body]);
}

/** @type {(words: Part[], href: string) => Tree} */
const link = (words, href) =>
  WEB_LINK.test(href) ? tree("a", words, { href, target: "_blank", rel: "noreferrer" }) : tree("span", words);

/** @type {[RegExp, (match: RegExpExecArray) => Part][]} */
const INLINE_MARKS = [
  [/\\([!-/:-@[-`{-~])/y, ([, mark]) => mark],
  [/(?: {2,}|\\)\n/y, () => tree("br")],
  [/(`+) ?(.+?) ?\1(?!`)/sy, ([, , code]) => tree("code", [code])],
  [/!\[([^\]]*)\]\([^)]*\)/y, ([, words]) => tree("span", readInline(words))],
  [/\[([^\]]*)\]\(((?:[^()\s]|\([^()]*\))*)[^)]*\)/y, ([, words, href]) => link(readInline(words), href)],
  [/<(https?:\/\/[^\s>]+)>/y, ([, href]) => link([href], href)],
  [/\*\*\*(?=\S)(.+?)(?<=\S)\*\*\*/sy, ([, words]) => tree("em", [tree("strong", readInline(words))])],
  [/\*\*(?=\S)(.+?)(?<=\S)\*\*(?!\*)/sy, ([, words]) => tree("strong", readInline(words))],
  [/\*(?=[^\s*])((?:\*\*[^*]+\*\*|[^*])+?)(?<=\S)\*(?!\*)/y, ([, words]) => tree("em", readInline(words))],
  [/(?<!\w)__(?=\S)(.+?)(?<=\S)__(?!\w)/sy, ([, words]) => tree("strong", readInline(words))],
  [/(?<!\w)_(?=\S)(.+?)(?<=\S)_(?!\w)/sy, ([, words]) => tree("em", readInline(words))],
  [/~~(?=\S)(.+?)(?<=\S)~~/sy, ([, words]) => tree("del", readInline(words))],
  // Anything else is text, up to where a mark could begin.
  [/.(?:(?! {2,}\n)[^\\`![<*_~])*/sy, ([text]) => text],
];

/** @type {(text: string) => Part[]} */
function readInline(text) {
  /** @type {Part[]} */
  const parts = [];
  let position = 0;
  while (position < text.length) {
    for (const [pattern, partOf] of INLINE_MARKS) {
      pattern.lastIndex = position;
      const match = pattern.exec(text);
      if (!match) continue;
      position += match[0].length;
      const part = partOf(match);
      const continuesText = typeof part == "string" && typeof parts.at(-1) == "string";
      parts.push(continuesText ? `${parts.pop()}${part}` : part);
      break;
    }
  }
  return parts;
}
