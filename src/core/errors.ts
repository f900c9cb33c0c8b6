/** The base of every error that Gatework throws. `code` is stable; the message is for people. */
export class GateworkError extends Error {
  override readonly name: string = "GateworkError";
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** A wrong call, option, setting or place to run. Nothing has been spent when it is thrown. */
export class ConfigurationError extends GateworkError {
  override readonly name: string = "ConfigurationError";

  constructor(message: string, options?: ErrorOptions, code = "CONFIGURATION_ERROR") {
    super(code, message, options);
  }
}

/** The model is known to lack something that the run needs. */
export class CapabilityError extends ConfigurationError {
  override readonly name: string = "CapabilityError";

  constructor(message: string) {
    super(message, undefined, "CAPABILITY_ERROR");
  }
}

/** The provider has no model of that name. */
export class ModelNotFoundError extends ConfigurationError {
  override readonly name: string = "ModelNotFoundError";

  constructor(message: string) {
    super(message, undefined, "MODEL_NOT_FOUND");
  }
}

/** A workflow that cannot be loaded. Each problem starts with its file and line. */
export class DefinitionError extends GateworkError {
  override readonly name: string = "DefinitionError";
  readonly problems: readonly string[];

  constructor(problems: readonly string[], options?: ErrorOptions) {
    super("DEFINITION_ERROR", problems.join("\n"), options);
    this.problems = problems;
  }
}

/** The run or session has another owner, or was taken over from this one. */
export class BusyError extends GateworkError {
  override readonly name: string = "BusyError";

  constructor(message: string, options?: ErrorOptions) {
    super("BUSY", message, options);
  }
}

/** The store cannot be opened, read or written. */
export class StoreError extends GateworkError {
  override readonly name: string = "StoreError";

  constructor(message: string, options?: ErrorOptions) {
    super("STORE_ERROR", message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function isDiskFull(error: unknown): boolean {
  // Git and other programs can only be known by their words.
  return /\b(ENOSPC|EDQUOT)\b|No space left on device|Disk quota exceeded|Out of diskspace/.test(messageOf(error));
}

/** The message, with the next step where the fault is the disk's and the message does not give one. */
export function adviseOn(error: unknown): string {
  const message = messageOf(error);
  if (error instanceof StoreError) return message;
  if (isDiskFull(error)) return `${message.replace(/\.$/, "")}. Free some disk space.`;
  return codeOf(error) === "EROFS" ? `${message}. Make it writable, or choose another folder.` : message;
}

/** For a `catch` where it is no fault that another process got there first. */
export function unlessBusy(error: unknown): undefined {
  if (!(error instanceof BusyError)) throw error;
}
