import { StoreError } from "../../core/errors.js";
import { RemoteFault } from "../../workspace/git/remote.js";

const MAX_REMOTE_ATTEMPTS = 8;

/** Whether a sitting's beginning or end is to be tried again after this fault, rather than fail the run. */
export function mayPass(error: unknown, attempt: number): boolean {
  return error instanceof StoreError || (error instanceof RemoteFault && attempt < MAX_REMOTE_ATTEMPTS);
}
