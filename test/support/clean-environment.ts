// Runs before every test file, so that no test can reach a developer's keys, proxies or settings.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

const realHome = process.env.TEST_REAL_HOME ?? homedir();
const kept = new Set(["PATH", "CI", "LANG", "TMPDIR", "JAVA_HOME", "PYENV_ROOT", "RUSTUP_HOME"]);
const npmCache = process.env.npm_config_cache ?? join(realHome, ".npm");
for (const name of Object.keys(process.env)) {
  if (!kept.has(name) && !name.startsWith("VITEST")) delete process.env[name];
}

const home = realpathSync(mkdtempSync(join(tmpdir(), "gatework-home-")));
Object.assign(process.env, {
  HOME: home,
  TEST_REAL_HOME: realHome,
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(realHome, ".rustup"),
  GIT_CONFIG_NOSYSTEM: "1",
  DO_NOT_TRACK: "1",
  // The plugins that a machine happens to have can take longer to load than pytest does.
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
  // Installs come from the cache that `npm ci` filled, never from the network.
  npm_config_cache: npmCache,
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
});
afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));

fc.configureGlobal({ seed: 20_261_225 });
