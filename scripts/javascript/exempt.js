import { readFileSync } from "node:fs";

/**
 * The files of release 0.1.0, which predate the linter and the type check. The list never grows.
 * @type {string[]}
 */
export const EXEMPT_FILES = JSON.parse(readFileSync(new URL("exempt-files.json", import.meta.url), "utf8"));
