// The rules sit in tools/, beside the packages that they import.
export { default } from "./tools/eslint.config.mjs";
