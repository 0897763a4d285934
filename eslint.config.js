import js from "@eslint/js";
import globals from "globals";

import { EXEMPT_FILES } from "./scripts/javascript/exempt.js";

export default [
  { ignores: [".*/", "static/vendor/", ...EXEMPT_FILES] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-nested-ternary": "error",
      "no-sequences": ["error", { allowInParentheses: false }],
      "no-shadow": "error",
      "no-unused-expressions": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["static/**", "templates/**"], languageOptions: { globals: globals.browser } },
  { files: ["*.js", "benchmarks/**", "scripts/**", "tests/**"], languageOptions: { globals: globals.node } },
];
