import { readdirSync, readFileSync } from "node:fs";

/** Packages whose MIT license is in their repository but not in their tarball. Its terms are those of ours. */
const MIT_NOTICES = { "@cfworker/json-schema": "Copyright (c) 2020 Jeremy Danyow" };

/** The license and notice files of each package that has code in the output of these esbuild results, and of `others`. */
export function licensesOf(results, others) {
  const outputs = results.flatMap(({ metafile }) => Object.values(metafile.outputs));
  const sources = outputs.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = sources.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set([...folders, ...others])].sort().map(licenseOf).join("\n");
}

function licenseOf(folder) {
  const read = (file) => readFileSync(`${folder}/${file}`, "utf8");
  const { name, version } = JSON.parse(read("package.json"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const heading = `===== ${name} ${version} =====\n\n`;
  if (files.length > 0) return heading + files.map(read).join("\n");
  if (name in MIT_NOTICES)
    return heading + readFileSync("LICENSE", "utf8").replace(/^Copyright .*/m, MIT_NOTICES[name]);
  throw new Error(`${name} has no license file, so it cannot be bundled. Make it a dependency.`);
}
