import { checkOptions } from "../core/check-options.js";
import { DEFAULT_NAMESPACE } from "../store/store.js";
import { NAME_RULE } from "../store/store-options.js";

/** Whose registered skills or subagents are meant. */
export interface RegistryScope {
  runtimeNamespace?: string;
}

export function namespaceOf(caller: string, scope: RegistryScope): string {
  checkOptions<RegistryScope>(caller, scope, { runtimeNamespace: NAME_RULE });
  return scope.runtimeNamespace ?? DEFAULT_NAMESPACE;
}
