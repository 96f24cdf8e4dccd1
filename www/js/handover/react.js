import { createElement, useEffect, useRef, useState } from "react";
import { Playback, announce } from "./playback.js";

/** @typedef {{ id: string, role: string, metadata?: any, parts: { type: string, text?: string }[] }} Message */
/** @typedef {{ messages: Message[], status: string, sendMessage: (message: any, options: any) => void }} Chat */
/** @typedef {{ message?: Message, status?: Chat["status"] }} Reply An answer's message, and the chat's status if it is the latest. */
/** @typedef {{ id: string, prompt: string, reply: Reply, deeper?: Reply, askDeeper: () => void }} Exchange */

/** @type {(message: Message | undefined, type: "text" | "reasoning") => string} */
function textIn(message, type) {
  const texts = message?.parts.flatMap((part) => (part.type == type ? [part.text] : []));
  return texts?.join("\n\n") ?? "";
}

/**
 * Pairs each question with its answer. A pair is there from the click on, so one component shows the wait and the text.
 * @type {(chat: Chat) => Exchange[]}
 */
export function exchangesOf({ messages, status, sendMessage }) {
  /** @type {Exchange[]} */
  const exchanges = [];
  /** @type {Reply | undefined} */
  let reply;
  /** @type {(id: string, prompt: string) => Reply} */
  const addExchange = (id, prompt) => {
    const askDeeper = () => sendMessage({ text: prompt, metadata: { deeper: true } }, { body: { deeper: true } });
    const exchange = { id, prompt, reply: {}, askDeeper };
    exchanges.push(exchange);
    return exchange.reply;
  };
  for (const message of messages) {
    const previous = exchanges.at(-1);
    if (message.role == "assistant") {
      if (!reply || reply.message) reply = addExchange(message.id, "");
      reply.message = message;
    } else if (previous && message.metadata?.deeper) {
      reply = {};
      previous.deeper = reply;
    } else if (message.role == "user") {
      reply = addExchange(message.id, textIn(message, "text"));
    }
  }
  if (reply) reply.status = status;
  return exchanges;
}

/**
 * What an answer shows now. One that was finished before it was mounted shows at once.
 * @type {(design: Playback["design"], reply: Reply) => ReturnType<Playback["frame"]>}
 */
export function useFrame(design, { message, status }) {
  const reasoning = textIn(message, "reasoning");
  const content = textIn(message, "text");
  const isOpen = status == "submitted" || status == "streaming";
  const begin = () => new Playback(isOpen ? design : { ...design, reveal: "raw" });
  const playback = useRef(/** @type {Playback | undefined} */ (undefined));

  const catchUp = () => {
    let own = playback.current;
    const wasFailure = own?.frame().shows("failed");
    // An answer that is generated again starts from nothing.
    const isRetried = wasFailure && isOpen;
    if (!own || isRetried || !content.startsWith(own.answer.text) || !reasoning.startsWith(own.reasoning.text)) {
      own = begin();
      playback.current = own;
    }
    if (reasoning != own.reasoning.text) own.addReasoning(reasoning.slice(own.reasoning.text.length));
    if (content != own.answer.text) own.addContent(content.slice(own.answer.text.length));
    if (isOpen) own.reopen();
    else own.end({ failed: status ? status == "error" : wasFailure });
    return own;
  };

  const [frame, setFrame] = useState(() => catchUp().frame());
  useEffect(() => {
    const own = catchUp();
    let request = requestAnimationFrame(function draw() {
      const next = own.frame();
      setFrame(next);
      if (!next.isOver) request = requestAnimationFrame(draw);
    });
    return () => cancelAnimationFrame(request);
  }, [reasoning, content, status]);
  return frame;
}

/**
 * Labels the kit's records with the design, if the kit's script tag is on the page.
 * @param {Playback["design"]} design
 */
export function useVariantLabel({ variant }) {
  useEffect(() => {
    /** @type {any} */ (window).firstink?.label({ variant });
  }, [variant]);
}

/**
 * Put your own renderer in its place if you like. `slot.text` is the Markdown so far.
 * @param {{ slot: ReturnType<Playback["frame"]>["slots"][string] }} props
 */
export function Markdown({ slot }) {
  return slot.blocks.map(toReact);
}

/** @type {(part: import("./markdown.js").Part, key: number) => import("react").ReactNode} */
function toReact(part, key) {
  if (typeof part == "string") return part;
  const children = part.children.map(toReact);
  // React insists on a table's body.
  const wrapped = part.tag == "table" ? [createElement("tbody", null, ...children)] : children;
  return createElement(part.tag, { key, ...part.attributes }, ...wrapped);
}

/**
 * What a screen reader hears. An answer from the chat's history is not read out.
 * @param {{ frame: ReturnType<Playback["frame"]> }} props
 */
export function Status({ frame }) {
  const status = useRef(/** @type {HTMLElement | null} */ (null));
  const [firstFrame] = useState(frame);
  useEffect(() => {
    const isHistory = frame == firstFrame && frame.isOver;
    if (status.current && !isHistory) announce(status.current, frame);
  }, [frame, firstFrame]);
  return createElement("p", { ref: status, className: "ink-status", role: "status" });
}
