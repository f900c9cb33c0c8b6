const queues = new Map<string, Promise<unknown>>();

/** Runs `work` once all earlier work under the same key, anywhere in this process, has settled. */
export function inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
  const result = (queues.get(key) ?? Promise.resolve()).then(work);
  const forget = (): void => {
    if (queues.get(key) === settled) queues.delete(key);
  };
  const settled = result.then(forget, forget);
  queues.set(key, settled);
  return result;
}
