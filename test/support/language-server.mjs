// A language server for tests of faults. Its argument is JSON: `on` maps a method to a fault, `results` to a result.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createMessageConnection, ResponseError } from "vscode-jsonrpc/node";

const { log, on = {}, results = {}, capabilities = { diagnosticProvider: {} }, push } = JSON.parse(process.argv[2]);
const record = (entry) => appendFileSync(log, `${JSON.stringify(entry)}\n`);
const helper = spawn("/bin/sleep", ["600"], { stdio: "ignore" });
record({ method: "start", pids: [process.pid, helper.pid], env: process.env });

const rpc = createMessageConnection(process.stdin, process.stdout);
const never = () => new Promise(() => {});
const progress = (kind) => rpc.sendNotification("$/progress", { token: 1, value: { kind, title: "Indexing" } });
const asked = new Set();
let isLoading = false;
let analysis;

const FAULTS = {
  die() {
    process.stderr.write("panic: out of cheese\n", () => process.exit(3));
    return never();
  },
  kill: () => process.kill(process.pid, "SIGKILL"),
  silent: never,
  banner: () => process.stdout.write("Welcome to the server") && never(),
  badJson: () => process.stdout.write("Content-Length: 3\r\n\r\n{{{") && never(),
  flood: () => new Promise(() => process.stdout.write(`Content-Length: 999999999\r\n\r\n${" ".repeat(65 << 20)}`)),
  refuse: () => new ResponseError(-32603, "no can do"),
  unknown: () => new ResponseError(-32601, "unknown"),
  modified: (isFirst) => (isFirst ? new ResponseError(-32801, "modified") : undefined),
  busy: () => void progress("begin"),
  unsettled: () => void rpc.sendNotification("experimental/serverStatus", { quiescent: false }),
  settled: () => void rpc.sendNotification("experimental/serverStatus", { quiescent: true }),
  async load(isFirst) {
    if (!isFirst) return isLoading ? [] : undefined;
    isLoading = true;
    await rpc.sendRequest("window/workDoneProgress/create", { token: 1 });
    await rpc.sendRequest("workspace/configuration", { items: [{}] });
    await progress("begin");
    setTimeout(() => {
      isLoading = false;
      progress("end");
    }, 400);
    return [];
  },
};

rpc.onRequest(async (method, params, token) => {
  record({ method, params });
  token.onCancellationRequested(() => record({ method: "cancelled" }));
  const isFirst = !asked.has(method);
  asked.add(method);
  if (method === "$/flush") return FAULTS.unknown();
  return (await FAULTS[on[method]]?.(isFirst)) ?? (method === "initialize" ? { capabilities } : results[method]);
});

rpc.onNotification((method, params) => {
  record({ method, params });
  const { uri, version, text } = params.textDocument ?? {};
  const publish = (version, messages) =>
    rpc.sendNotification("textDocument/publishDiagnostics", {
      uri,
      version,
      diagnostics: messages.map((message) => ({ message, range: { start: { line: 0, character: 0 } } })),
    });
  if (method === "textDocument/didSave") {
    progress("begin");
    setTimeout(() => publish(undefined, ["from the compiler"]).then(() => progress("end")), 300);
  }
  if (push && method === "textDocument/didClose") {
    // Like real servers, it drops the work on a closed file. No client could tell a late report with no version apart.
    clearTimeout(analysis);
    publish(undefined, []);
  }
  if (!push || method !== "textDocument/didOpen") return;
  if (push !== "unversioned") publish(version + 1000, ["of another version"]);
  if (push === "stale") return;
  const problems = text.includes("bad") ? ["It is bad"] : [];
  analysis = setTimeout(publish, 300, push === "versioned" ? version : undefined, problems);
});
rpc.listen();
