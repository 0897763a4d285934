// Runs `tsc --checkJs` in the current folder, and fails for errors outside the exempt files.
//
// tsc checks every file that another one imports, even an excluded one, so its report is filtered instead.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

import { EXEMPT_FILES } from "./exempt.js";

const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
const { stdout, stderr, status } = spawnSync(process.execPath, [tsc, "--checkJs", "--pretty", "false"], {
  encoding: "utf8",
});

// An error begins with "path(line,column)", and its further lines are indented.
const allErrors = stdout.split(/^(?=\S)/m).filter(Boolean);
const isExempt = (/** @type {string} */ error) => EXEMPT_FILES.some((path) => error.startsWith(`${path}(`));
// After a syntax error in any file, tsc checks no types at all. Such errors have numbers from 1000 to 1999.
const errors = allErrors.filter((error) => !isExempt(error) || /error TS1\d{3}:/.test(error));
const hasCrashed = status !== 0 && (stderr !== "" || allErrors.length === 0);

process.stderr.write(errors.join("") + stderr);
process.exitCode = errors.length > 0 || hasCrashed ? 1 : 0;
