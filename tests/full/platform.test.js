// firstink among the real tools of a platform, set up as docs/deployment.md says.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { launch } from "../support/browser.js";
import { startShards } from "../support/clickhouse.js";
import { BINARY, run, startEdge, startFirstink } from "../support/firstink.js";
import { Lab } from "../support/lab.js";
import { runNginx } from "../support/nginx.js";
import { ROOT, freePort, pythonTool, scratch, start, stop, until, which } from "../support/processes.js";
import { startPrometheus } from "../support/prometheus.js";
import { CHAT } from "../support/rig.js";
import { settings } from "../support/settings.js";
import { DONE, content, gate, reply, startSite, stream } from "../support/site.js";

const TOKENS = { FIRSTINK_READ_TOKEN: "read-0123456789abcdef", FIRSTINK_WRITE_TOKEN: "write-0123456789abcdef" };

const DOCS = fs.readFileSync(`${ROOT}/docs/deployment.md`, "utf8");
const fromDocs = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(DOCS)[1];

async function startCollector(context, args, options) {
  const collector = await startFirstink("serve", args, options);
  context.after(collector.stop);
  return collector;
}

async function siteFor(context) {
  const site = await startSite();
  context.after(site.close);
  return site;
}

/** Starts a program in a folder with these files, and waits until it answers on its port. */
async function startTool(context, port, [program, ...args], files = {}) {
  const cwd = scratch();
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(`${cwd}/${name}`, text);
  const child = await start(program, args, { cwd, env: { PATH: process.env.PATH, HOME: cwd } });
  context.after(() => stop(child));
  const url = `http://127.0.0.1:${port}`;
  await until(program, () => fetch(url), 30_000);
  return url;
}

test("with the store stopped, /readyz fails and the alert for lost records reaches a webhook", async (context) => {
  const { shards, db } = await startShards(context);
  const collector = await startCollector(context, ["--db", db]);
  const site = await siteFor(context);
  site.route("/hook", reply(""));
  const port = await freePort();
  const receivers = [{ name: "hook", webhook_configs: [{ url: `${site.url}/hook` }] }];
  const flags = ["--config.file=a.yml", "--storage.path=data", "--cluster.listen-address="];
  await startTool(
    context,
    port,
    [which("prometheus-alertmanager"), ...flags, `--web.listen-address=127.0.0.1:${port}`],
    {
      "a.yml": JSON.stringify({ route: { receiver: "hook", group_wait: "1s" }, receivers }),
    },
  );
  const rules = `${scratch()}/rules.yml`;
  fs.writeFileSync(rules, run("rules").stdout);
  const alerting = { alertmanagers: [{ static_configs: [{ targets: [`127.0.0.1:${port}`] }] }] };
  const prometheus = await startPrometheus(context, { targets: [collector.url], rule_files: [rules], alerting });
  await prometheus.answer("firstink_ready == 1");

  await Promise.all(shards.map((shard) => shard.kill()));
  const stoppedAt = Date.now();
  await until("/readyz to fail", async () => (await fetch(`${collector.url}/readyz`)).status === 503);
  context.diagnostic(`/readyz failed after ${Date.now() - stoppedAt} ms`);
  const { body } = await until("the webhook", () => site.requests("/hook")[0], 180_000);
  context.diagnostic(`the webhook was called after ${Math.round((Date.now() - stoppedAt) / 1000)} s`);
  assert.deepEqual(JSON.parse(body).commonLabels, { alertname: "FirstinkRecordsLost", severity: "page" });
});

test("behind oauth2-proxy, a person signs in and sees the dashboard without a token", async (context) => {
  const collector = await startCollector(context, settings(fromDocs("toml")), { env: TOKENS });
  const port = await freePort();
  // Its own list of users stands in for an identity provider, which is never contacted.
  const provider = `http_address = "127.0.0.1:${port}"
    htpasswd_file = "users"
    client_id = "unused"
    client_secret = "unused"
    cookie_secret = "0123456789abcdef"
    cookie_secure = false`;
  const url = await startTool(context, port, [which("oauth2-proxy"), "--config=proxy.cfg"], {
    "proxy.cfg": fromDocs("ini").replace("http://127.0.0.1:4747", collector.url) + provider,
    users: `jane:{SHA}${createHash("sha1").update("secret").digest("base64")}\n`,
  });
  const status = async (route, init) => (await fetch(url + route, init)).status;
  const body = JSON.stringify([{ id: "a", wait_ms: 420 }]);
  assert.equal(await status("/v1/beacon", { method: "POST", body, headers: { origin: url } }), 200);
  assert.equal(await status("/v1/report", { headers: { "x-forwarded-user": "jane" } }), 401);
  assert.equal(await status("/v1/report", { headers: { authorization: `Bearer ${TOKENS.FIRSTINK_READ_TOKEN}` } }), 200);
  assert.equal(await status("/app/overview"), 403);

  const lab = new Lab(await launch("chromium"), url);
  context.after(lab.browser.close);
  await lab.goto("", "#username");
  await lab.browser.type("#username", "jane");
  await lab.browser.type("#password", "secret\uE007");
  await lab.says("main", /420 ms/);
});

test("under a sub-path, the dashboard, the kit and the command line work", async (context) => {
  const collector = await startCollector(context);
  const port = await freePort();
  const location = fromDocs("nginx").replace("http://127.0.0.1:4747", collector.url);
  const nginx = await runNginx(port, `access_log off; server { listen 127.0.0.1:${port}; ${location} }`);
  context.after(nginx.stop);
  const url = `${nginx.url}/ink`;
  const site = await siteFor(context);
  site.route("/", reply(`<!doctype html><script src="${url}/firstink.js"></script>`));
  const lab = new Lab(await launch("chromium"), url);
  context.after(lab.browser.close);
  await lab.browser.goto(site.url);
  await lab.run(async () => {
    await firstink.ready;
    const turn = firstink.start({ labels: { model: "below" } });
    turn.content("Hi");
    turn.end();
    await firstink.flush();
  });
  await collector.find();
  await lab.goto("#/requests", ".request");
  assert.match(run("report", "--by", "model", "--collector", url).stdout, /below/);
});

/** Each gives its command and its files, for a port and an edge's address. */
const PROXIES = {
  Caddy: (port, edge) => {
    const site = fromDocs("caddyfile").replace("app.example.com {", `http://127.0.0.1:${port} {\nbind 127.0.0.1`);
    return [[which("caddy"), "run"], { Caddyfile: `{\nadmin off\n}\n${edge(site)}` }];
  },
  Traefik: (port, edge) => {
    const quiet = ["--global.checkNewVersion=false", "--global.sendAnonymousUsage=false"];
    const flags = [`--entryPoints.web.address=127.0.0.1:${port}`, "--providers.file.filename=app.yml", ...quiet];
    return [
      [which("traefik"), ...flags],
      { "app.yml": edge(fromDocs("yaml").replace("app.example.com", "127.0.0.1")) },
    ];
  },
  HAProxy: (port, edge) => {
    const file = edge(fromDocs("haproxy").replace(":80", `127.0.0.1:${port}`));
    return [[which("haproxy"), "-f", "app.cfg"], { "app.cfg": file }];
  },
};

for (const [name, setUp] of Object.entries(PROXIES)) {
  test(`${name} passes each chunk on before the next is written, and a cancel back`, async (context) => {
    const [collector, site, port] = [await startCollector(context), await siteFor(context), await freePort()];
    const edge = await startEdge(context, site.url, collector);
    const withEdge = (text) => text.replace("127.0.0.1:4748", new URL(edge.url).host);
    const url = await startTool(context, port, ...setUp(port, withEdge));
    site.route("/up", reply(""));
    await until("its route", async () => (await fetch(`${url}/up`)).ok);

    const gates = [gate(), gate(), gate()];
    site.route(CHAT, stream([...gates.flatMap((next, n) => [content(`word${n}`), next]), DONE]));
    const reader = (await fetch(url + CHAT, { method: "POST", body: "{}" })).body.getReader();
    for (const [n, next] of gates.entries()) {
      assert.equal(`${Buffer.from((await reader.read()).value)}`, content(`word${n}`));
      if (n < 2) next.open();
    }
    await reader.cancel();
    await until("the upstream to be cut", () => site.requests(CHAT)[0].wasCut);
    assert.equal((await collector.find(undefined, "edge")).outcome, "aborted");
  });
}

test("under the upstream's name, Django takes its own form and refuses another site's", async (context) => {
  const port = await freePort();
  const python = `${pythonTool("django==5.2.7")}/bin/python`;
  const command = [python, `${ROOT}/tests/apps/django_form.py`, "runserver", `${port}`, "--noreload"];
  const django = await startTool(context, port, command);
  const edge = await startEdge(context, django, await startCollector(context), ["--host-header", "upstream"]);
  const ask = async (method, headers) => {
    const request = http.request(edge.url, { method, headers: { host: "app.example.com", ...headers } });
    const [response] = await once(request.end(), "response");
    return Object.assign(response, { text: `${Buffer.concat(await response.toArray())}` });
  };
  const form = await ask("GET");
  const [cookie] = form.headers["set-cookie"];
  assert.doesNotMatch(cookie, /domain/i);
  const post = (origin) => ask("POST", { origin, cookie: cookie.split(";")[0], "x-csrftoken": form.text });
  assert.equal((await post("https://app.example.com")).statusCode, 200);
  assert.equal((await post("https://other.example.com")).statusCode, 403);
});

test("the dashboard's file has the type that Grafana publishes", () => {
  const cwd = scratch();
  execFileSync("npm", ["install", "--prefix=.", "--loglevel=error", "--ignore-scripts", "@grafana/schema@13.2.3"], {
    cwd,
  });
  const check = (json) => {
    // JSON has a string where the schema has an enum.
    const source = `import type { Dashboard } from "@grafana/schema";
      type Json<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;
      export const dashboard: Json<Dashboard> = ${json};`;
    fs.writeFileSync(`${cwd}/dashboard.ts`, source);
    const flags = ["--strict", "--noEmit", "--skipLibCheck", "--module", "preserve", "dashboard.ts"];
    execFileSync(`${ROOT}/node_modules/.bin/tsc`, flags, { cwd, encoding: "utf8" });
  };
  const json = run("grafana", ...settings()).stdout;
  check(json);
  assert.throws(() => check(json.replace('"gridPos"', '"gridPosition"')), { stdout: /gridPosition/ });
});

test("the manifests fit Kubernetes' schemas, and their commands pass their own probes", async (context) => {
  const tool = pythonTool("kubernetes-validate==1.37.0");
  const files = ["collector", "edge"].map((name) => `${ROOT}/deploy/${name}.yaml`);
  execFileSync(`${tool}/bin/kubernetes-validate`, ["--strict", ...files]);

  const toJson =
    "import json, sys, yaml; print(json.dumps([it for name in sys.argv[1:] for it in yaml.safe_load_all(open(name))]))";
  const dir = scratch();
  let text = `${execFileSync(`${tool}/bin/python`, ["-c", toJson, ...files])}`;
  const swaps = {
    "/etc/firstink": dir,
    "/data": dir,
    "0.0.0.0": "127.0.0.1",
    "//firstink:": "//127.0.0.1:",
    "//app:": "//127.0.0.1:",
  };
  const ports = { 4747: await freePort(), 4748: await freePort(), 4749: await freePort() };
  for (const [theirs, ours] of Object.entries(swaps)) text = text.replaceAll(theirs, ours);
  const objects = JSON.parse(text.replace(/(?<=[: ])474[789]\b/g, (port) => ports[port]));
  fs.writeFileSync(`${dir}/firstink.toml`, objects.find(({ kind }) => kind === "ConfigMap").data["firstink.toml"]);

  const containers = objects.flatMap(({ spec }) => spec?.template?.spec.containers ?? []);
  assert.equal(containers.length, 2);
  for (const container of containers) {
    const env = { ...TOKENS, FIRSTINK_LISTEN: `127.0.0.1:${ports[4747]}` };
    const child = await start(BINARY, container.args, { env });
    context.after(() => stop(child));
    const probes = [container.startupProbe, container.livenessProbe, container.readinessProbe].filter(Boolean);
    for (const { path, port } of probes.map(({ httpGet }) => httpGet)) {
      const { containerPort } = container.ports.find(({ name }) => name === port);
      await until(
        `${path} of ${container.name}`,
        async () => (await fetch(`http://127.0.0.1:${containerPort}${path}`)).ok,
      );
    }
  }
});
