// A real record's rhythm, replayed in the lab, in milliseconds.

import { test } from "node:test";
import { inLab, pane } from "../support/lab.js";
import { until } from "../support/processes.js";
import { CHAT, assertFields } from "../support/rig.js";
import { DONE, content } from "../support/site.js";

inLab("a replay", (lab, rig) => {
  for (const chunks of [40, 4000]) {
    test(`of ${chunks} chunks has the record's first content and longest gap, within 20 ms`, async (context) => {
      // The server waits for the page to have read each chunk, so that no two become one read.
      let reached;
      const step = (n) => [
        content("word "),
        () => new Promise((resolve) => (reached = resolve)),
        n === chunks * 0.6 ? 1234 : n % 5,
      ];
      rig.site.route("/read", (_request, response) => (reached(), response.end()));
      rig.script(CHAT, [777, ...Array.from({ length: chunks }, (_, n) => step(n)).flat(), DONE]);
      await rig.open({ attributes: `data-surface="of-${chunks}"` });
      await rig.send(async (route) => {
        let length = 0;
        await chat.read(await chat.post(route), (text) => void (length < (length = text.length) && fetch("/read")));
      });
      const record = await until("the record", () => rig.run(() => records[0]), 200_000);
      assertFields(record, { chunks });

      await lab.open({ panes: [pane("flow")] });
      await lab.drop({ "record.json": JSON.stringify(await rig.collector.find(({ id }) => id === record.id)) });
      await lab.says(".dropped", /1 to replay/);
      const [replayed] = await lab.play();
      for (const field of ["first_content_ms", "gap_max_ms"]) {
        context.diagnostic(`${rig.engine}: ${field} ${record[field]} recorded, ${replayed[field]} replayed`);
        assertFields(replayed, {
          [field]: [record[field] - 20, record[field] + 20],
          content_chars: record.content_chars,
        });
      }
    });
  }
});
