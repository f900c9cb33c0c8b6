/** For an option that takes a controller where only a signal is at hand. Throws if that has fired already. */
export function controllerFor(signal: AbortSignal): AbortController {
  signal.throwIfAborted();
  const controller = new AbortController();
  signal.addEventListener("abort", () => controller.abort());
  return controller;
}
