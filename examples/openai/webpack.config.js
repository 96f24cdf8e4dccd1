/** @type {import("webpack").Configuration} */
export default { mode: "production", entry: ["./measure.js", "./chat.js"], performance: false };
