// Nothing here knows of firstink: the script tag in index.html does all the measuring.

const MODEL_URL = "http://127.0.0.1:4747/demo/simulated/chat/completions";

const answer = /** @type {HTMLElement} */ (document.querySelector("p"));

document.querySelector("button")?.addEventListener("click", async () => {
  answer.textContent = "Typing…";
  const { body } = await fetch(MODEL_URL, { method: "POST" });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let [pending, text] = ["", ""];
  for (let read; (read = await reader?.read())?.value;) {
    const events = (pending + read?.value).split("\n\n");
    pending = events.pop() ?? "";
    for (const event of events.filter((event) => event.startsWith("data: {"))) {
      text += JSON.parse(event.slice("data: ".length)).choices[0].delta.content ?? "";
    }
    if (text) answer.textContent = text;
  }
});
