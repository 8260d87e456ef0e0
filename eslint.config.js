import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "**/target", "web/js/generated"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { files: ["web/js/**", "examples/**"], languageOptions: { globals: { ...globals.browser, process: "readonly" } } },
  { ignores: ["web/js/**", "examples/**"], languageOptions: { globals: globals.node } },
  // These hold functions that are sent to the browser.
  { files: ["web/tests/**", "web/tools/**"], languageOptions: { globals: globals.browser } },
];
