// Where the language server may be installed, and whether it starts from there.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { promisify } from "node:util";

export interface Launcher {
  command: string;
  args: string[];
}

const PROBE_TIMEOUT_MS = 60_000;

export function programLauncher(program: string, folder = homedir()): Launcher {
  const expanded = program.replace(/^~(?=[/\\])/, homedir);
  const isBareName = basename(expanded) === expanded;
  return { command: isBareName ? expanded : resolve(folder, expanded), args: ["server"] };
}

export function pythonLauncher(interpreter: string): Launcher {
  // Without -P, a file in the working folder could be imported in place of one of the server's.
  return { command: interpreter, args: ["-P", "-m", "flake8_effects", "server"] };
}

/** Why it does not start, if it does not. A server that gets no input exits with 0. */
export async function failureOf({ command, args }: Launcher): Promise<string | undefined> {
  try {
    const probe = promisify(execFile)(command, args, { timeout: PROBE_TIMEOUT_MS });
    probe.child.stdin?.end();
    await probe;
    return undefined;
  } catch (error) {
    return String(error).trim();
  }
}
