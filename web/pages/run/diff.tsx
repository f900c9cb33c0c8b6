import type { VNode } from "preact";
import type { DiffView, FileDiff } from "../../../src/service/views/types.js";
import { counted, shellWord } from "../../lib/format.js";
import { useLoad } from "../../lib/use-load.js";
import { Command } from "../../ui/copy.js";
import { Fold } from "../../ui/output.js";
import { Empty, Loaded } from "../../ui/states.js";
import { numberLines } from "./number-lines.js";
import type { RunView } from "./use-live-run.js";

/** Git reads the whole worktree for each answer, so it is not asked at every event. */
const LIVE_MS = 4000;
const OPEN_FILES = 20;
const OPEN_LINES = 400;

export function Diff(view: RunView): VNode {
  if (view.run.base_tree) return <Changes {...view} />;
  return (
    <Empty icon="file" title="No diff">
      <p>A run has one if it works in a worktree or has a gate, in a git repository.</p>
    </Empty>
  );
}

function Changes({ run }: RunView): VNode {
  const everyMs = run.status === "running" ? LIVE_MS : undefined;
  const diff = useLoad<DiffView>(`/api/runs/${run.id}/diff`, { everyMs, version: `${run.status} ${run.tree}` });
  return (
    <Loaded from={diff}>
      {({ files, total_files, is_final }) =>
        files.length === 0 ? (
          <Empty icon="file" title={is_final ? "The run changed no files" : "No files changed so far"} />
        ) : (
          <>
            <p class="muted">
              {counted(total_files, "file")} changed{is_final ? "." : " so far."}
              {total_files > files.length && ` The first ${files.length} are shown.`}
            </p>
            {run.status === "passed" && run.branch && (
              <div class="field">
                <span class="hint text">To take the change, run this in {run.cwd}:</span>
                <Command>{`git merge ${shellWord(run.branch)}`}</Command>
              </div>
            )}
            {files.map((file, index) => (
              <File key={file.path} file={file} isEarly={index < OPEN_FILES} />
            ))}
          </>
        )
      }
    </Loaded>
  );
}

function File({ file, isEarly }: { file: FileDiff; isEarly: boolean }): VNode {
  const { path, from, status, insertions, deletions } = file;
  const summary = (
    <>
      <code class="grow text strong">{from ? `${from} → ${path}` : path}</code>
      <span class="muted small">{status}</span>
      <span class="status good">+{insertions}</span>
      <span class="status bad">−{deletions}</span>
    </>
  );
  return (
    <div class="card">
      <Fold summary={summary} startsOpen={isEarly && insertions + deletions <= OPEN_LINES}>
        <Patch file={file} />
      </Fold>
    </div>
  );
}

function Patch({ file: { patch, omitted } }: { file: FileDiff }): VNode {
  if (omitted) return <p class="padded muted">{omitted === "binary" ? "A binary file." : "Too large to show."}</p>;
  if (!patch) return <p class="padded muted">No line changed.</p>;
  return (
    <div class="patch">
      {numberLines(patch).map(({ kind, text, before, after }, index) => (
        <div key={index} class={kind}>
          <span>{before}</span>
          <span>{after}</span>
          <code class="text">{text}</code>
        </div>
      ))}
    </div>
  );
}
