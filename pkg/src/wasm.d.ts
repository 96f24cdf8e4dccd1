// The wasm module in base64. The build writes this file.

declare const base64: string;
export default base64;
