"use client";

// The design "@@title@@", for the AI SDK's useChat:
//
//   const chat = useChat();
//   return <Messages chat={chat} />;
//
// With firstink's script tag on the page, each answer's record gets the label variant="@@variant@@".

import { createElement, useEffect, useRef, useState } from "react";

const DESIGN = @@design@@;

/** The whole conversation. `chat` is what useChat returns. */
export function Messages({ chat }) {
  useVariantLabel(DESIGN);
  return (
    <div className="ink-chat">
      <style dangerouslySetInnerHTML={{ __html: STYLES }} />
      {exchangesOf(chat).map((exchange) => (
        <div key={exchange.id}>
          <p className="ink-prompt" dir="auto">{exchange.prompt}</p>
          @@answers@@
        </div>
      ))}
    </div>
  );
}

@@components@@
const STYLES = `
.ink-chat {
  @@look@@
  max-width: var(--ink-width, none);
}

.ink-chat > div + div {
  margin-top: var(--ink-line);
}

@@css@@`;

@@player@@
