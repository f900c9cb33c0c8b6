import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { gated } from "../support/gated.js";
import { served } from "../support/server.js";

test("a request whose headers never end is answered 408, and the server goes on", async () => {
  const { url, send } = await served();
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write("GET /api/runs HTTP/1.1\r\nHost: 127.0.0.1\r\n");
  expect(await text(socket)).toMatch(/^HTTP\/1.1 408 /);
  expect((await send("/api/health")).status).toBe(200);
});

test("of a check that prints 70 MiB, the start and the end are kept", async () => {
  const run = "echo first words; head -c 73400320 /dev/zero | tr '\\0' x; echo; echo last words; exit 1";
  const { verdict } = await gated({ gate: { run } });
  expect(verdict?.status).toBe("failed");
  expect(verdict?.text).toMatch(/^first words$[\s\S]*last words$/m);
  expect(verdict?.text.length).toBeLessThan(20_000);
});
