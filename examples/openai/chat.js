import OpenAI from "openai";

// The client keeps the `fetch` that it finds now, so firstink must have run before this line.
const client = new OpenAI({
  baseURL: "http://127.0.0.1:4747/demo/simulated",
  apiKey: "none: a real key belongs on your server",
  dangerouslyAllowBrowser: true,
});

const answer = /** @type {HTMLElement} */ (document.querySelector("p"));

document.querySelector("button")?.addEventListener("click", async () => {
  answer.textContent = "Typing…";
  const stream = await client.chat.completions.create({
    model: "default",
    messages: [{ role: "user", content: "Hello" }],
    stream: true,
  });
  let text = "";
  for await (const chunk of stream) {
    text += chunk.choices[0]?.delta.content ?? "";
    if (text) answer.textContent = text;
  }
});
