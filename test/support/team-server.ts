import { createClient } from "../../src/index.js";
import { tempRepo, writeFiles } from "./files.js";
import { judgeYaml, SOURCE } from "./review-client.js";
import { scriptedReviewer } from "./scripted-reviewer.js";
import { served, TOKEN } from "./server.js";

/** A server that has the reviewer `judge`, and a way to make its users, each with a home, a checkout and a model. */
export async function teamServer() {
  const server = await served();
  const publish = (files: Record<string, string>) => writeFiles(`${server.cwd}/.gatework`, files);
  publish({ "agents/judge.agent.yaml": judgeYaml() });
  async function member(script: Parameters<typeof scriptedReviewer>[0] = [], files: Record<string, string> = {}) {
    const model = await scriptedReviewer(script);
    const cwd = tempRepo({ "src/a.js": SOURCE, ...files });
    const options = { ...model.options, cwd };
    const open = (more = {}) =>
      createClient({ ...options, serverUrl: server.url, serverToken: TOKEN, defaultProject: "acme/app", ...more });
    const variables = { GATEWORK_SERVER_URL: server.url, GATEWORK_SERVER_TOKEN: TOKEN, GATEWORK_PROJECT: "acme/app" };
    const alone = open({ serverUrl: undefined, serverToken: undefined });
    return { ...model, cwd, options, open, client: open(), alone, variables, env: { ...model.env, ...variables } };
  }
  return { server, publish, member };
}
