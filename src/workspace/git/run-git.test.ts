import { expect, test } from "vitest";
import { tempRepo } from "../../../test/support/files.js";
import { tryGit } from "./run-git.js";

test("git is stopped once it has printed more than can be kept", async () => {
  const place = { root: tempRepo({}), env: process.env };
  await expect(tryGit(place, ["-c", "alias.endless=!cat /dev/zero", "endless"])).rejects.toThrow(/over 500 MiB.*LFS/);
});
