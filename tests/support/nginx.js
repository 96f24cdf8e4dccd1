// Real nginx in front of a stream: one route that is healthy, and two that hold the stream back.

import fs from "node:fs";
import path from "node:path";
import { freePort, scratch, start, stop, until, which } from "./processes.js";

export async function startNginx(upstream) {
  const [dir, port] = [scratch(), await freePort()];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${dir};`);
  fs.writeFileSync(
    path.join(dir, "nginx.conf"),
    `daemon off; master_process off; pid ${dir}/pid; events {}
    http { access_log off; ${temporary.join(" ")}
      server { listen 127.0.0.1:${port}; add_header Access-Control-Allow-Origin * always;
        location /healthy { proxy_pass ${upstream}; proxy_http_version 1.1; proxy_buffering off; }
        location /lumps   { proxy_pass ${upstream}; proxy_http_version 1.0; }
        location /held    { proxy_pass ${upstream}; gzip on; gzip_types text/event-stream; } } }`,
  );
  const server = await start(which("nginx"), ["-e", "stderr", "-c", path.join(dir, "nginx.conf")]);
  const url = `http://127.0.0.1:${port}`;
  await until("nginx", () => fetch(url));
  return { url, stop: () => stop(server) };
}
