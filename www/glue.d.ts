// wasm-bindgen's glue for the app, the dashboard and the worker. It exists only inside the build.

export default function instantiate(wasm: { module_or_path: ArrayBuffer }): Promise<unknown>;
export function analyse(task: unknown): string;
export function mount(parent: HTMLElement, isDemo: boolean): void;
export function unmount(): void;
