import js from "@eslint/js";
import globals from "globals";
import typeCheck from "./tsconfig.json" with { type: "json" };

export default [
  // tsconfig.json holds the one list of what is left unchecked.
  { ignores: typeCheck.exclude },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { ignores: ["reports/page/**"], languageOptions: { globals: globals.node } },
  { files: ["reports/page/**"], languageOptions: { globals: globals.browser } },
];
