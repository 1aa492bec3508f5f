import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const PORT = 4180;

export default defineConfig({
  testDir: "tests",
  workers: 1,
  reporter: "list",
  // These only end a test that hangs. The engine may be built without optimisation.
  timeout: 300_000,
  expect: { timeout: 90_000 },
  webServer: { command: `vite preview --host 127.0.0.1 --port ${PORT} --strictPort`, port: PORT },
  use: {
    baseURL: `http://127.0.0.1:${PORT}`,
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
    },
  },
});
