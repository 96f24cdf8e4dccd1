// Chat apps that other people wrote, with their telemetry off and a scripted model behind them.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT, freePort, pythonTool, scratch, start, stop, until } from "./processes.js";

const SOURCES = path.join(ROOT, "tests/apps");

/** Open WebUI needs these only for local embeddings, speech and OCR. They would bring gigabytes of CUDA. */
const LEFT_OUT = "accelerate faster-whisper opencv-python-headless rapidocr sentence-transformers torch transformers";

/** For each app: its packages, its command, and where a person types. */
export const APPS = {
  gradio: {
    packages: ["gradio==6.31.0", "openai==3.76.1"],
    command: () => ["python", `${SOURCES}/gradio_app.py`],
    input: "textarea",
  },
  streamlit: {
    packages: ["streamlit==1.67.0", "openai==3.76.1"],
    command: (port) => [
      "streamlit",
      "run",
      `${SOURCES}/streamlit_app.py`,
      "--server.address=127.0.0.1",
      `--server.port=${port}`,
    ],
    input: "textarea",
  },
  chainlit: {
    packages: ["chainlit==2.12.0", "openai==3.76.1"],
    command: (port) => [
      "chainlit",
      "run",
      `${SOURCES}/chainlit_app.py`,
      "--headless",
      "--host=127.0.0.1",
      `--port=${port}`,
    ],
    input: "#chat-input",
  },
  "open-webui": {
    packages: ["open-webui==0.12.4", "openai==2.29.0"],
    command: (port) => ["open-webui", "serve", "--host=127.0.0.1", `--port=${port}`],
    input: "#chat-input",
    /** The label of the button that closes its welcome. */
    welcome: "Okay",
  },
};

const environment = (port, model, home) => ({
  PATH: process.env.PATH,
  HOME: home,
  PYTHONPATH: SOURCES,
  PYTHONDONTWRITEBYTECODE: "1",
  OPENAI_BASE_URL: `${model}/v1`,
  OPENAI_API_KEY: "none",
  // The scripted model forwards nothing.
  HTTP_PROXY: model,
  HTTPS_PROXY: model,
  NO_PROXY: "127.0.0.1,localhost",
  DO_NOT_TRACK: "1",
  HF_HUB_OFFLINE: "1",
  HF_HUB_DISABLE_TELEMETRY: "1",
  GRADIO_ANALYTICS_ENABLED: "False",
  GRADIO_SERVER_NAME: "127.0.0.1",
  GRADIO_SERVER_PORT: port,
  STREAMLIT_BROWSER_GATHER_USAGE_STATS: "false",
  STREAMLIT_BROWSER_SERVER_ADDRESS: "127.0.0.1",
  STREAMLIT_SERVER_HEADLESS: "true",
  STREAMLIT_SERVER_FILE_WATCHER_TYPE: "none",
  // The rest are Open WebUI's.
  DATA_DIR: home,
  WEBUI_AUTH: "False",
  OFFLINE_MODE: "true",
  ANONYMIZED_TELEMETRY: "false",
  ENABLE_VERSION_UPDATE_CHECK: "false",
  ENABLE_COMMUNITY_SHARING: "false",
  ENABLE_PIP_INSTALL_FRONTMATTER_REQUIREMENTS: "false",
  ENABLE_OLLAMA_API: "false",
  ENABLE_EVALUATION_ARENA_MODELS: "false",
  OPENAI_API_BASE_URL: `${model}/v1`,
  RAG_EMBEDDING_ENGINE: "openai",
  RAG_OPENAI_API_BASE_URL: `${model}/v1`,
  BYPASS_EMBEDDING_AND_RETRIEVAL: "true",
});

/** Returns the folder of the app's programs. pip cannot leave dependencies out, so this uses uv. */
function install({ packages }) {
  const tool = pythonTool("uv==0.13.8");
  const folder = path.join(tool, "..", packages[0].replaceAll("=", "-"));
  const excludes = path.join(scratch(), "excludes.txt");
  const env = { ...process.env, UV_SYSTEM_CERTS: "1", UV_PYTHON_DOWNLOADS: "never", UV_NO_CACHE: "1" };
  const uv = (...args) => execFileSync(`${tool}/bin/uv`, [...args, "--quiet"], { env });
  fs.writeFileSync(excludes, LEFT_OUT.replaceAll(" ", "\n"));
  if (!fs.existsSync(folder)) uv("venv", "--python", `${tool}/bin/python`, folder);
  uv("pip", "install", "--python", folder, "--excludes", excludes, "--compile-bytecode", ...packages);
  return path.join(folder, "bin");
}

/** Starts an app that ends with the test, and returns its URL. */
export async function startApp(context, app, modelUrl) {
  const programs = install(app);
  const port = await freePort();
  const home = scratch();
  const [program, ...args] = app.command(port);
  const child = await start(path.join(programs, program), args, { cwd: home, env: environment(port, modelUrl, home) });
  context.after(() => stop(child));
  const url = `http://127.0.0.1:${port}`;
  await until("the app", async () => (await fetch(url)).ok, 240_000);
  return url;
}
