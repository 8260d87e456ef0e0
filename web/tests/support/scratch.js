import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** An empty folder outside the checkout, removed when the tests in this file end. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "policy-diff-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
