// The linter and the type check must notice a fault in a new file, and leave the exempt files alone.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { ESLint } from "eslint";

import { EXEMPT_FILES } from "../../scripts/javascript/exempt.js";

test("new source and new tests are linted, and exempt files are not", async () => {
  const eslint = new ESLint({ warnIgnored: false });
  const rulesBrokenIn = async (filePath) =>
    (await eslint.lintText("missing();\n", { filePath })).flatMap(({ messages }) => messages.map((m) => m.ruleId));

  assert.deepEqual(await rulesBrokenIn("static/js/study/new.js"), ["no-undef"]);
  assert.deepEqual(await rulesBrokenIn("tests/js/new.test.js"), ["no-undef"]);
  assert.deepEqual(await rulesBrokenIn("static/js/dom.js"), []);
});

test("a new file needs types, also when it imports an exempt file that has none", (context) => {
  const project = mkdtempSync(join(tmpdir(), "srsweb-typecheck-"));
  context.after(() => rmSync(project, { recursive: true }));
  for (const path of ["package.json", "tsconfig.json", "static/js", "templates"]) {
    cpSync(path, join(project, path), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), join(project, "node_modules"));
  writeFileSync(join(project, "static/js/new.js"), 'import { $ } from "./dom.js";\nexport const f = (id) => $(id);\n');

  const script = resolve("scripts/javascript/typecheck.js");
  const { status, stderr } = spawnSync(process.execPath, [script], { cwd: project, encoding: "utf8" });

  assert.equal(status, 1);
  assert.match(stderr, /^static\/js\/new\.js\(2,19\): error TS7006: [^\n]*\n$/);
});

test("the exempt files are those of release 0.1.0", () => {
  const digest = createHash("sha256").update(EXEMPT_FILES.join("\n")).digest("hex");
  assert.equal(digest.slice(0, 16), "8dc2cb7a4922d0b9", "Lint and type a new file instead of exempting it.");
});
