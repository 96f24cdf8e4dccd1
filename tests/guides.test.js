// The guides for designers and for SREs. That for frontend teams is browser/journey.test.js.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { startShards } from "./support/clickhouse.js";
import { BINARY, run, startEdge } from "./support/firstink.js";
import { Guide } from "./support/guide.js";
import { runNginx } from "./support/nginx.js";
import { ROOT, freePort, scratch, which } from "./support/processes.js";
import { startPrometheus } from "./support/prometheus.js";
import { makeCertificate } from "./support/tls.js";

test("a designer's commands work", async (context) => {
  const guide = new Guide(context, "designers", { "firstink demo": "firstink demo --listen 127.0.0.1:0" });
  const url = await guide.serve(guide.command("firstink demo"));
  await guide.run("firstink lab");
  assert.ok(fs.existsSync(`${guide.cwd}/site/index.html`));
  const body = JSON.stringify([{ id: "a", variant: "flow", first_feedback_ms: 30, wait_ms: 900 }]);
  await fetch(`${url}/v1/beacon`, { method: "POST", body });
  await guide.run("firstink export");
  assert.match(fs.readFileSync(`${guide.cwd}/answers.jsonl`, "utf8"), /"flow"/);
  assert.match(await guide.run("firstink report"), /flow +\*?1 .*30/);
  assert.match(await guide.run("firstink patience"), /flow +1 +0 +cannot tell/);
  guide.assertFollowed();
});

/** Runs each query of Grafana's panels in a real Prometheus, while records and queries come. */
async function assertPanelsShowFigures(context, panels, url, env) {
  const health = `http://127.0.0.1:${await freePort()}`;
  await startEdge(context, url, { url }, ["--health-listen", new URL(health).host], { env });
  const token = env.FIRSTINK_READ_TOKEN;
  const prometheus = await startPrometheus(context, { targets: [url, health], token });
  const times = { wait_ms: 1200, first_token_ms: 900, gap_max_ms: 40 };
  const keepBusy = async () => {
    const body = JSON.stringify([{ id: crypto.randomUUID(), vantage: "browser", surface: "chat", ...times }]);
    await fetch(`${url}/v1/records`, {
      method: "POST",
      body,
      headers: { authorization: `Bearer ${env.FIRSTINK_WRITE_TOKEN}` },
    });
    await fetch(`${url}/v1/report`, { headers: { authorization: `Bearer ${token}` } });
  };
  const timer = setInterval(() => keepBusy().catch(() => {}), 200);
  try {
    const queries = panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr));
    assert.ok(queries.length > 20);
    for (const query of queries) await prometheus.answer(query.replaceAll("$__rate_interval", "1m"));
  } finally {
    clearInterval(timer);
  }
}

test("an SRE's unit, TLS, alerts, dashboard, remote commands, backup and move to ClickHouse work", async (context) => {
  const [dir, tls, { db }] = [scratch(), makeCertificate(), await startShards(context)];
  const [inner, outer] = [await freePort(), await freePort()];
  const swaps = {
    "/usr/local/bin/firstink": BINARY,
    "/etc/firstink": dir,
    "/var/lib/firstink": dir,
    ":4747": `:${inner}`,
    "listen 443": `listen 127.0.0.1:${outer}`,
    "--collector https://ink.example.com": `--collector https://127.0.0.1:${outer}`,
    "https://ink.example.com": `--cacert ${tls.file} https://127.0.0.1:${outer}`,
    "curl ": "curl --noproxy '*' -H 'Host: ink.example.com' ",
    "clickhouse://shard1:8123,shard2:8123/firstink": db,
  };
  const guide = new Guide(context, "sres", swaps, { SSL_CERT_FILE: tls.file });
  const [[settings], [unit], [server]] = ["toml", "ini", "nginx"].map((language) => guide.blocks(language));
  const files = { "firstink.toml": settings, "firstink.service": unit, "cert.pem": tls.cert, "key.pem": tls.key };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(`${dir}/${name}`, text);

  await guide.run("openssl rand");
  execFileSync(which("systemd-analyze"), ["verify", `${dir}/firstink.service`]);
  const [, command, tokens] = /ExecStart=(.*)\nEnvironmentFile=(.*)/.exec(unit);
  await guide.serve(`set -a; . ${tokens}; exec ${command}`);
  context.after((await runNginx(outer, `access_log off; ${server}`)).stop);
  assert.equal(await guide.run("/readyz"), "ready\n");
  assert.match(await guide.run("/v1/beacon"), /"stored":1/);
  assert.match(await guide.run("/metrics"), /^firstink_slo_requests_total\{.*"chat".* 1$/m);

  await guide.run("firstink rules");
  execFileSync(which("promtool"), ["check", "rules", `${guide.cwd}/firstink.rules.yml`]);
  const secrets = Object.fromEntries(
    fs
      .readFileSync(tokens, "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split("=")),
  );
  guide.env.FIRSTINK_READ_TOKEN = secrets.FIRSTINK_READ_TOKEN;
  assert.match(await guide.run("firstink slo"), /chat/);
  assert.match(await guide.run("firstink diagnose"), /wait_ms/);
  const rules = fs.readFileSync(`${guide.cwd}/firstink.rules.yml`, "utf8");
  assert.match(rules, /Run firstink diagnose --collector https:\/\/ink.example.com --since 1h/);
  await guide.run("--format parquet");
  assert.match(fs.readFileSync(`${guide.cwd}/chat.parquet`, "latin1"), /^PAR1.*trial.*PAR1$/s);

  await guide.run("firstink grafana");
  const { panels } = JSON.parse(fs.readFileSync(`${guide.cwd}/firstink.json`));
  await assertPanelsShowFigures(context, panels, `http://127.0.0.1:${inner}`, secrets);

  for (const words of ["firstink backup", "firstink export --db", "firstink import"]) await guide.run(words);
  for (const copy of [`${guide.cwd}/monday.db`, db]) assert.match(run("export", "--db", copy).stdout, /"trial"/);
  guide.assertFollowed();
});

test("every link in the docs leads to a file and a heading, and the reference has every command and flag", () => {
  const pages = [
    "README.md",
    "CONTRIBUTING.md",
    ...fs.readdirSync(`${ROOT}/docs`, { recursive: true }).map((name) => `docs/${name}`),
  ];
  const read = (url) => fs.readFileSync(url, "utf8");
  const anchor = (title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  let all = "";
  for (const page of pages.filter((name) => name.endsWith(".md")).map((name) => new URL(`file://${ROOT}/${name}`))) {
    all += read(page);
    for (const [, link] of read(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)) {
      const target = new URL(link, page);
      assert.ok(fs.existsSync(target), `${link} in ${page}`);
      const titles = () => [...read(target).matchAll(/^#+ (.*)/gm)].map(([, title]) => `#${anchor(title)}`);
      assert.ok(!target.hash || titles().includes(target.hash), `${link} in ${page}`);
    }
  }
  const commands = (...words) =>
    [...run(...words, "-h").stdout.matchAll(/^ {2}(?!help)([a-z]+) {2,}/gm)].map(([, it]) => it);
  for (const words of [...commands().map((it) => [it]), ...commands("probe").map((it) => ["probe", it])]) {
    assert.match(read(`${ROOT}/docs/commands.md`), new RegExp(`\`firstink ${words[0]}\\b`));
    const flags = run(...words, "-h").stdout.match(/(?<=^ {6})--[a-z-]+/gm) ?? [];
    assert.deepEqual(
      flags.filter((flag) => !all.includes(flag)),
      [],
      `${words}`,
    );
  }
});
