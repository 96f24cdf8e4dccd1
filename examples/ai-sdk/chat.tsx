// Nothing here knows of firstink: the script tag in index.html does all the measuring.

import { useChat } from "@ai-sdk/react";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

function Chat() {
  const { messages, sendMessage, status } = useChat();
  const send = (form: FormData) => void sendMessage({ text: `${form.get("prompt")}` });
  return (
    <>
      {messages.map(({ id, role, parts }) => (
        <p key={id} style={{ maxWidth: "32em", whiteSpace: "pre-wrap" }}>
          <b>{role}: </b>
          {parts.map((part) => part.type === "text" && part.text)}
        </p>
      ))}
      {status === "submitted" && <p>Thinking…</p>}
      <form action={send}>
        <input name="prompt" aria-label="Message" required />
        <button>Send</button>
      </form>
    </>
  );
}

createRoot(document.body.appendChild(document.createElement("main"))).render(
  <StrictMode>
    <Chat />
  </StrictMode>,
);
