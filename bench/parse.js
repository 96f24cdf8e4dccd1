// Runs in a page: `turn.chunk` beside the usual way to read an OpenAI stream, on the same bytes.

import { createParser } from "/node_modules/eventsource-parser/dist/index.js";

const CHUNKS = 1000;
const ANSWERS = 30;
const ROUNDS = 41;

const WORDS =
  'When a model streams an answer , a person first waits and then reads . \n\n It\'s "fast" — café 等待'.split(" ");

/** An event as OpenAI writes it, with its padding of random length. */
function chunk(index) {
  const event = {
    id: "chatcmpl-C7x2Qm9ZtB4kLw8RvN1pYe5HsJd0a",
    object: "chat.completion.chunk",
    created: 1767225600,
    model: "gpt-4o-mini-2024-07-18",
    service_tier: "default",
    system_fingerprint: "fp_51db84afab",
    choices: [{ index: 0, delta: { content: ` ${WORDS[index % WORDS.length]}` }, logprobs: null, finish_reason: null }],
    usage: null,
    obfuscation: Math.random()
      .toString(36)
      .slice(2, 3 + (index % 11)),
  };
  return new TextEncoder().encode(`data: ${JSON.stringify(event)}\n\n`);
}

const chunks = Array.from({ length: CHUNKS }, (_, index) => chunk(index));

/** Each starts an answer, and returns what takes a chunk and what gives the answer's length. */
const READERS = {
  peer() {
    let [decoder, length] = [new TextDecoder(), 0];
    const parser = createParser({
      onEvent: ({ data }) => (length += JSON.parse(data).choices[0].delta.content.length),
    });
    return [(bytes) => parser.feed(decoder.decode(bytes, { stream: true })), async () => length];
  },
  kit() {
    const turn = firstink.start();
    return [turn.chunk, async () => (turn.end(), await firstink.flush(), records.at(-1).content_chars)];
  },
};

async function round(start) {
  const readers = Array.from({ length: ANSWERS }, start);
  const from = performance.now();
  for (const [take] of readers) for (const bytes of chunks) take(bytes);
  const nsPerChunk = ((performance.now() - from) * 1e6) / (ANSWERS * CHUNKS);
  return { nsPerChunk, lengths: await Promise.all(readers.map(([, finish]) => finish())) };
}

/** The two take turns, so that a busy machine slows both. */
export async function compare() {
  const times = { peer: [], kit: [] };
  for (let n = 0; n < ROUNDS; n++) {
    const [peer, kit] = [await round(READERS.peer), await round(READERS.kit)];
    if (`${peer.lengths}` !== `${kit.lengths}`) throw new Error("the two read different texts");
    times.peer.push(peer.nsPerChunk);
    times.kit.push(kit.nsPerChunk);
  }
  return times;
}
