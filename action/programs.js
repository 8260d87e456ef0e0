// Runs other programs, never through a shell.

import { spawnSync } from "node:child_process";

// Without this, Windows looks for a program in the checkout first.
process.env.NoDefaultCurrentDirectoryInExePath = "1";

/** @typedef {{ cwd?: string, env?: Record<string, string | undefined>, input?: string }} Options */

/**
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function attempt(program, args, options = {}) {
  const { status, signal, stdout, stderr, error } = spawnSync(program, args, {
    ...options,
    env: { ...process.env, ...options.env },
    maxBuffer: Infinity,
  });
  const said = stderr?.toString().trim() ?? "";
  const failure = said || error?.message || `${program} ended with ${signal ?? `status ${status}`}.`;
  return { status, stdout: stdout ?? Buffer.alloc(0), said, failure };
}

/**
 * Throws what the program said if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function run(program, args, options) {
  const { status, stdout, failure } = attempt(program, args, options);
  if (status !== 0) throw new Error(failure);
  return stdout;
}
