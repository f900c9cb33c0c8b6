import { expect, test } from "vitest";
import { writeFiles } from "../support/files.js";
import { snippetsOf } from "../support/manual.js";
import { MEND, redRepo, write } from "../support/red-repo.js";

const onThePage = (language: string): string[] =>
  snippetsOf([language]).flatMap(({ page, code }) => (page === "docs/getting-started.md" ? code : []));

test("the commands and the workflow of the first page work in their order, and print what it shows", async () => {
  const script = [MEND, "Mended.", MEND, "Added.", write("silent.js", ""), "Renamed."];
  const manifest = JSON.stringify({ scripts: { test: "node test/add.test.js" } });
  const { cwd, cli, requests } = await redRepo(script, { "package.json": manifest });
  writeFiles(cwd, { ".gatework/workflows/change.yaml": onThePage("yaml")[0] });

  const exits: Record<string, number | null> = {};
  let [id, printed] = ["", ""];
  for (const line of onThePage("sh")
    .join("")
    .match(/(?<=^gatework )[^#\n]+/gm) ?? []) {
    const words = (line.match(/(?:"[^"]*"|\S)+/g) ?? []).map((word) => word.replaceAll('"', ""));
    const { code, stdout } = await cli(...words.map((word) => (/^[\da-f]{4}$/.test(word) ? id : word)));
    id = /\(run (\w+),/.exec(stdout)?.[1] ?? id;
    exits[words[0]] = code;
    printed += stdout;
  }

  expect(exits).toEqual({ doctor: 0, fix: 0, logs: 0, verify: 0, validate: 0, run: 3, reject: 3, approve: 0 });
  expect(requests.at(-2)?.lastText).toContain("Call it --silent");
  const shapeOf = (text: string) => text.replace(/\b[\da-f]{6,12}\b/g, "ID").replace(/, [\dm. ]+s\)/g, ")");
  expect(shapeOf(printed).split("\n")).toEqual(
    expect.arrayContaining(shapeOf(onThePage("text")[0]).replace("  …\n", "").split("\n")),
  );
});
