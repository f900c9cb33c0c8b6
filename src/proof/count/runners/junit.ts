import { GateworkError, messageOf } from "../../../core/errors.js";
import { countedByName, nested, newTally, type Status, type Tally } from "../tally.js";
import { readTags } from "../xml.js";
import { setAsideFile } from "./node-file.js";

interface Case {
  readonly group: string;
  readonly name: string;
  status: Status;
  /** pytest writes a case for a module that it could not collect, or skipped whole. */
  isModule: boolean;
}

/** CTest and GoogleTest say it in an attribute too. */
const STATUSES: ReadonlyMap<string, Status> = new Map([
  ...["notrun", "skipped", "disabled"].map((word) => [word, "skipped"] as const),
  ...["fail", "failed", "error"].map((word) => [word, "failed"] as const),
]);

export function readJunit(xml: string, dir: string): Tally {
  try {
    return tallyOf(xml, dir);
  } catch (cause) {
    const advice = "Check that the command finishes writing it, and that `junit` matches only JUnit files.";
    throw new GateworkError("MALFORMED_JUNIT", `The JUnit XML is malformed: ${messageOf(cause)}. ${advice}`, { cause });
  }
}

function tallyOf(xml: string, dir: string): Tally {
  const tally = newTally("junit");
  const suites: string[] = [];
  let current: Case | undefined;
  let hasSuite = false;
  let claimsFailure = false;
  /** Whether a case shows one. node:test counts the failure of a todo among its suite's. */
  let showsFailure = false;
  for (const tag of readTags(xml)) {
    if (tag.kind === "close") {
      if (tag.name === "testsuite") suites.pop();
      if (tag.name !== "testcase" || !current) continue;
      add(tally, current, dir);
      current = undefined;
      continue;
    }
    const get = (key: string): string => tag.attributes.get(key) ?? "";
    if (tag.name === "testsuites" || tag.name === "testsuite") {
      hasSuite = true;
      claimsFailure ||= Number(get("failures")) > 0 || Number(get("errors")) > 0;
      if (tag.name === "testsuite") suites.push(nested(suites.at(-1), get("name")));
    } else if (tag.name === "testcase") {
      if (current) throw new Error("a <testcase> is inside another");
      // node:test gives every case the class "test".
      const group = ["", "test"].includes(get("classname")) ? (suites.at(-1) ?? "") : get("classname");
      const status = STATUSES.get(get("status")) ?? "passed";
      current = { group, name: get("name"), status, isModule: false };
    } else if (current && ["failure", "error", "skipped"].includes(tag.name)) {
      const isTodo = get("type") === "todo";
      showsFailure ||= isTodo || tag.name !== "skipped";
      if (tag.name !== "skipped") current.status = current.status === "skipped" ? "skipped" : "failed";
      else if (current.status !== "failed" || isTodo) current.status = "skipped";
      current.isModule ||= /^collection (?:failure|skipped)$/.test(get("message"));
    } else if (tag.name === "failure" || tag.name === "error") tally.unloaded.push(suites.at(-1) || "a test suite");
  }
  if (!hasSuite) throw new Error("it has no <testsuite>");
  const counted = countedByName(tally);
  if (claimsFailure && !showsFailure && counted.failed + tally.unloaded.length === 0)
    counted.unloaded.push("a test suite");
  return counted;
}

function add(tally: Tally, { group, name, status, isModule }: Case, dir: string): void {
  // Vitest names a case after the file that failed to load.
  const isFile = isModule || (name === group && /\.[cm]?[jt]sx?$/.test(name));
  if (isFile && status === "failed") tally.unloaded.push(name);
  else if (!isModule && (group !== "" || !setAsideFile(tally, name, status, dir))) {
    tally.tests.push({ id: nested(group, name), status });
  }
}
