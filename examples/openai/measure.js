import { init } from "firstink";

init({ endpoint: "http://127.0.0.1:4747", labels: { surface: "openai" } });
