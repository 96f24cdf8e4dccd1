// Certificates for a test's own HTTPS server.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { scratch, which } from "./processes.js";

/** A key and a certificate for loopback, and the `file` of the new authority that signed it. */
export function makeCertificate() {
  const cwd = scratch();
  const make = (name, more = "") => {
    const words = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
    execFileSync(which("openssl"), words.trim().split(" "), { cwd, stdio: "ignore" });
  };
  make("ca");
  const extensions = "-addext subjectAltName=IP:127.0.0.1,DNS:localhost -addext basicConstraints=CA:FALSE";
  make("localhost", `-CA ca.pem -CAkey ca.key ${extensions}`);
  const [key, cert] = ["key", "pem"].map((kind) => fs.readFileSync(`${cwd}/localhost.${kind}`));
  return { key, cert, file: `${cwd}/ca.pem` };
}
