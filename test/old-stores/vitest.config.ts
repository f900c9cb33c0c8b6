import { defineConfig } from "vitest/config";

// The writer is no test, but it uses the tests' clean environment and their servers.
export default defineConfig({
  test: {
    include: ["test/old-stores/write.ts"],
    setupFiles: ["test/support/clean-environment.ts"],
    testTimeout: 900_000,
    hookTimeout: 300_000,
  },
});
