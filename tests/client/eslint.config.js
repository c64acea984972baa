import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [{ ignores: ["generated"] }, js.configs.recommended, ...typescript.configs.recommended];
