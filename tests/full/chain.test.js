// One waterfall from Chromium to llama.cpp.

import { test } from "node:test";
import { checkChain } from "../support/chain.js";
import { withRealModel } from "../support/model.js";
import { inBrowsers } from "../support/rig.js";

const model = withRealModel();

inBrowsers(
  "two edges around nginx, before a real model",
  (rig) => {
    test("the waterfall names the hop that holds the stream back, and the answer replays", (context) =>
      checkChain(context, rig, model.url, {
        messages: [{ role: "user", content: "Tell me about rivers." }],
        stream: true,
        max_tokens: 60,
        ignore_eos: true,
      }));
  },
  { engines: ["chromium"] },
);
