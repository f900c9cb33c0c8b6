import { count } from "../core/text.js";
import { builtInTool } from "./built-in-tool.js";
import { Listing } from "./listing.js";
import { eachFile, scopeOf } from "./ripgrep.js";

const MAX_FILES = 500;
const NOTHING = "No files match. Files that git ignores are left out.";

export const GlobTool = builtInTool<{ pattern: string; path?: string }>({
  name: "Glob",
  description:
    "List the files that match a glob, such as src/**/*.ts, in path order. A glob without a slash matches names " +
    "at any depth. Skips what git ignores.",
  properties: {
    pattern: { type: "string", minLength: 1 },
    path: { type: "string", description: "Folder to search. Default: the working folder" },
  },
  required: ["pattern"],
  isReadOnly: true,
  safety: { read: true },
  async call({ pattern, path }, context) {
    const scope = await scopeOf(path, pattern, context);
    if (!scope) return NOTHING;
    const listing = new Listing(MAX_FILES);
    const warning = await eachFile(["--files"], scope, context, ({ shown }) => listing.add(shown));
    const more = listing.isCut && `Only the first ${count(listing.length, "file")}. Narrow the pattern or the path.`;
    return listing.render(more, warning) || NOTHING;
  },
});
