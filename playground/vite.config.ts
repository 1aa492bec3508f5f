import { defineConfig } from "vite";

export default defineConfig({
  // The page works in any folder of any server.
  base: "./",
  build: { license: { fileName: "licences.md" } },
});
