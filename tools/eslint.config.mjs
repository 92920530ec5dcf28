// Patterns are relative to the repository root, whose eslint.config.mjs exports this.
import { fileURLToPath } from "node:url";

import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const root = fileURLToPath(new URL("..", import.meta.url));

export default defineConfig(
  globalIgnores([".cache", "gen", "gateway/internal/console/api.d.ts", "gateway/internal/console/assets/vendor", "sdk/typescript/src/gen", "**/dist"]),
  js.configs.recommended,
  { files: ["**/*.{js,mjs}"], ignores: ["gateway/**"], languageOptions: { globals: globals.node } },
  // The console finds control characters in order to show them.
  { files: ["gateway/**/*.js"], languageOptions: { globals: globals.browser }, rules: { "no-control-regex": "off" } },
  { files: ["**/*.ts"], extends: [typescript.configs.strict], languageOptions: { parserOptions: { tsconfigRootDir: root } } },
  {
    files: ["sdk/typescript/**/*.ts", "examples/typescript/**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: "sdk/typescript/tsconfig.json" } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
      ],
    },
  },
);
