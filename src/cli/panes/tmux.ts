import { execFile } from "node:child_process";
import type { Environment } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import { inTurn } from "../../core/in-turn.js";
import { findProgram } from "../../steps/workers/program.js";

const COMMAND_TIMEOUT_MS = 30_000;
const PANES_PER_WINDOW = 6;

/** A server keeps the environment of the client that starts it, and shows it to all who ask. */
const FOR_TMUX = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TERMINFO|LANG|LC_\w+|TMPDIR|TMUX|TMUX_\w+|XDG_\w+)$/;

export interface Pane {
  readonly id: string;
  readonly pid: number;
}

export function variablesMatching(names: RegExp, env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));
}

/** tmux expands `#` in titles and folders. */
const literal = (text: string): string => text.replaceAll("#", "##");

/** The windows of one run, which all have its name: in a session of that name, or in the one that the user is in. */
export class Tmux {
  private readonly program: string;
  private readonly env: Environment;

  /** Throws `ConfigurationError` if tmux is not installed. */
  constructor(env: Environment) {
    const program = findProgram("tmux", env);
    if (!program)
      throw new ConfigurationError("--tmux needs tmux, which is not on PATH. Install it, or leave out --tmux.");
    this.program = program;
    this.env = variablesMatching(FOR_TMUX, env);
  }

  /** How to see the windows. */
  directionsTo(name: string): string {
    return this.env.TMUX ? `Watch it in the tmux window ${name}.` : `Watch it with: tmux attach -t ${name}`;
  }

  /** Runs a program, with no shell, in a new pane. The pane ends when the program does. */
  open(name: string, title: string, command: readonly string[]): Promise<Pane> {
    return inTurn(name, async () => {
      const start = ["-d", "-P", "-F", "#{pane_id} #{pane_pid}", "-c", literal(process.cwd()), ...command];
      const [id = "", pid] = (await this.place(name, start)).split(" ");
      // A pane that has gone already needs no title, and whoever waits for it finds out.
      await this.run(
        ["select-pane", "-t", id, "-T", literal(title)],
        ["set-option", "-w", "-t", id, "pane-border-status", "top"],
        ["set-option", "-w", "-t", id, "remain-on-exit", "off"],
        ["select-layout", "-t", id, "tiled"],
      ).catch(() => {});
      return { id, pid: Number(pid) };
    });
  }

  async isOpen({ id, pid }: Pane): Promise<boolean> {
    return (await this.list("list-panes", "#{pane_id} #{pane_pid} #{pane_dead}")).includes(`${id} ${pid} 0`);
  }

  /** Never throws. A session ends with its last window. */
  close(name: string): Promise<void> {
    return inTurn(name, async () => {
      for (const { id } of await this.windows(name)) await this.run(["kill-window", "-t", id]).catch(() => {});
    });
  }

  private async place(name: string, start: readonly string[]): Promise<string> {
    const windows = await this.windows(name);
    const roomy = windows.find(({ panes }) => panes < PANES_PER_WINDOW);
    // A small terminal has room for fewer, and a window can close at any moment.
    const ways = [
      roomy && ["split-window", "-t", roomy.id],
      windows[0] && ["new-window", "-t", `${windows[0].session}:`, "-n", name],
    ];
    for (const way of ways) {
      const pane = way && (await this.run([...way, ...start]).catch(() => undefined));
      if (pane) return pane;
    }
    const first = this.env.TMUX ? ["new-window"] : ["new-session", "-s", name, "-x", "200", "-y", "50"];
    return this.run([...first, "-n", name, ...start]);
  }

  private async windows(name: string): Promise<{ id: string; session: string; panes: number }[]> {
    const lines = await this.list("list-windows", "#{window_id} #{session_id} #{window_panes} #{window_name}");
    return lines.flatMap((line) => {
      const [id = "", session = "", panes, ...words] = line.split(" ");
      return words.join(" ") === name ? { id, session, panes: Number(panes) } : [];
    });
  }

  /** Without a server there is nothing to list. */
  private async list(command: string, format: string): Promise<string[]> {
    return (await this.run([command, "-a", "-F", format]).catch(() => "")).split("\n");
  }

  private run(...commands: readonly (readonly string[])[]): Promise<string> {
    // An argument that ends in a semicolon would end its command.
    const args = commands.flatMap((words) => [";", ...words.map((word) => word.replace(/;$/, "\\;"))]).slice(1);
    return new Promise((resolve, reject) => {
      execFile(this.program, args, { env: this.env, timeout: COMMAND_TIMEOUT_MS }, (cause, stdout, stderr) => {
        if (cause) reject(new Error(`tmux ${args[0]} failed: ${stderr.trim() || "it gave no reason."}`, { cause }));
        else resolve(stdout.trim());
      });
    });
  }
}
