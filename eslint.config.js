import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/dist/"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, importScripts: "readonly" } } },
  {
    // Tests run in Node and hand functions to a page, where `tests/pages/chat.js` has set the rest.
    files: ["tests/**", "bench/**", "**/*.config.js"],
    languageOptions: { globals: { ...globals.node, firstink: "readonly", chat: "readonly", records: "readonly" } },
  },
];
