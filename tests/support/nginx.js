// Real nginx in front of a stream: one route that is healthy, and two that hold the stream back.

import fs from "node:fs";
import path from "node:path";
import { ROOT, freePort, scratch, start, stop, until, which } from "./processes.js";

/** What the docs tell people to put in `http`. */
export const DOCUMENTED = /```nginx\n(.*?)\n```/s.exec(fs.readFileSync(path.join(ROOT, "docs/sources.md"), "utf8"))[1];

/** Its start: the request id, and the log's format. */
const FROM_DOCS = DOCUMENTED.slice(0, DOCUMENTED.indexOf("map $uri"));

/** Runs nginx with these lines in `http`, which must make it listen on `port`. */
export async function runNginx(port, http) {
  const dir = scratch();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${dir};`);
  fs.writeFileSync(
    path.join(dir, "nginx.conf"),
    `daemon off; master_process off; pid ${dir}/pid; worker_rlimit_nofile 20000; events { worker_connections 8192; }
    http { ${temporary.join(" ")} ${http} }`,
  );
  const server = await start(which("nginx"), ["-e", "stderr", "-c", path.join(dir, "nginx.conf")]);
  const url = `http://127.0.0.1:${port}`;
  await until("nginx", () => fetch(url));
  return { url, process: server, stop: () => stop(server) };
}

/** Under `/held/` and `/passed/`, the upstream gets the rest of the path. */
export async function startNginx(upstream) {
  const [log, port] = [path.join(scratch(), "access.log"), await freePort()];
  const nginx = await runNginx(
    port,
    `${FROM_DOCS} access_log ${log} firstink; proxy_set_header X-Request-Id $rid;
      server { listen 127.0.0.1:${port} backlog=4096; location = / { access_log off; return 200; } add_header Access-Control-Allow-Origin * always; add_header X-Request-Id $rid always;
        proxy_hide_header X-Request-Id; proxy_hide_header Access-Control-Allow-Origin;
        location /pages/  { proxy_pass ${upstream}; access_log off; }
        location /passed/ { proxy_pass ${upstream}/; proxy_http_version 1.1; proxy_buffering off; }
        location /held/   { proxy_pass ${upstream}/; gzip on; gzip_types text/event-stream; }
        location /healthy { proxy_pass ${upstream}; proxy_http_version 1.1; proxy_buffering off; }
        location /lumps   { proxy_pass ${upstream}; proxy_http_version 1.0; }
        location /held    { proxy_pass ${upstream}; gzip on; gzip_types text/event-stream; } }`,
  );
  return { ...nginx, log };
}
