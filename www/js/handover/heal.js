/**
 * Completes Markdown that stops in mid-air, so that its marks do not flash up as text.
 * @type {(text: string) => string}
 */
export function heal(text) {
  const done = text.slice(0, text.lastIndexOf("\n") + 1);
  const line = text.slice(done.length);
  const isInCode = (done.match(/^\s*```/gm) ?? []).length % 2 == 1;
  if (isInCode) return /^\s*`*\s*$/.test(line) ? done : text;
  // A dash alone would turn the line above into a heading, for one frame.
  if (/^[ \-=*_#`|:>]*$/.test(line)) return withTableRule(done);
  if (/^\s*```/.test(line)) return text;
  return withTableRule(done + withMarksClosed(line));
}

/**
 * A table's first row is a paragraph until the rule under it has come.
 * @type {(text: string) => string}
 */
function withTableRule(text) {
  const head = /(?:^|\n\n)(\|.*)\n?$/.exec(text)?.[1];
  if (!head) return text;
  const columns = head.replace(/^\||\|\s*$/g, "").split("|").length;
  return `${text.trimEnd()}\n${"|-".repeat(columns)}|`;
}

/** @type {(line: string) => string} */
function withMarksClosed(line) {
  // A link shows its words while its destination is on the way. Marks at the very end are put back below.
  const bare = line.replace(/\[([^[]*)\]\([^)]*$/, "$1").replace(/[ *~`]+$/, "");
  const open = [];
  for (const { 0: marks, index } of bare.matchAll(/\\.|`|\*+|~~+/g)) {
    const before = bare[index - 1] ?? " ";
    const after = bare[index + marks.length] ?? " ";
    const isInCode = open.at(-1) == "`";
    if (marks == "`" && isInCode) open.pop();
    else if (marks == "`") open.push("`");
    else if (isInCode || marks.startsWith("\\")) continue;
    else if (open.at(-1) == marks[0] && /\S/.test(before)) open.splice(-marks.length);
    else if (/\S/.test(after) && (marks.length > 1 || !/[a-z\d]/i.test(before))) open.push(...marks);
  }
  return bare + open.reverse().join("");
}
