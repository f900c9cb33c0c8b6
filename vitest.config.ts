import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Each takes over a minute and a half. Started late, one would run on alone while the other cores idle. */
const LONG = /\/integration\/(cheats|cluster-behaviour|crash-points|detection|fix|install)\.test\.ts$/;

/** A fresh clone has no timings, so Vitest goes by a file's size, which says little. */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (LONG.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

const shared = { setupFiles: ["test/support/clean-environment.ts"], hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // The tests mostly wait on other processes, so the default of one core left idle only makes them slower.
    maxWorkers: "100%",
    sequence: { sequencer: LongFirst },
    projects: [
      {
        test: {
          ...shared,
          name: "unit",
          include: ["src/**/*.test.ts", "test/*.test.ts"],
          testTimeout: 60_000,
        },
      },
      {
        test: { ...shared, name: "integration", include: ["test/integration/**/*.test.ts"], testTimeout: 600_000 },
      },
    ],
  },
});
