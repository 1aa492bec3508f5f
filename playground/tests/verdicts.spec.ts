import { readdirSync } from "node:fs";
import { expect } from "@playwright/test";
import { ENDLESS, editor, MODEL, openExample, openText, press, test, verdicts } from "./page";

test("the first page shows typeset verdicts", async ({ page }) => {
  await page.goto("/");
  await expect(verdicts(page)).toHaveText(["proved", "refuted", "derived", "proved"]);
  await expect(page.locator("#summary .chip")).toHaveText(["2 proved", "1 refuted", "1 derived"]);
  await expect(page.locator(".sign")).toHaveText(["✓", "✗", "✓", "✓"]);
  await expect(page.locator("article.bad")).toContainText("n = 1, N = 1, B = [[1]]");
  await expect(page.locator("article math mfrac").first()).toBeVisible();
});

test("an edit takes the old verdict away at once", async ({ page }) => {
  await page.clock.install();
  await openText(page, `${MODEL}claim E[x' x] = n`);
  await expect(verdicts(page)).toHaveText(["proved"]);
  await editor(page).press("Control+End");
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await page.keyboard.type(" + 1");
  await expect(page.locator("article, .sign, .chip")).toHaveCount(0);
  await page.clock.resume();
  await expect(verdicts(page)).toHaveText(["refuted"]);
});

test("an edit ends the work on the old text", async ({ page }) => {
  await openText(page, MODEL + ENDLESS);
  await expect(verdicts(page)).toHaveText(["judging…"]);
  await editor(page).fill(`${MODEL}claim E[x' x] = N`);
  await expect(verdicts(page)).toHaveText(["refuted"]);
});

test("an error is shown in its place, and the other statements are judged", async ({ page }) => {
  await openText(page, `${MODEL}claim "𝔼": E[x' x] = wrong\nclaim E[x' x] = n`);
  await expect(verdicts(page)).toHaveText(["error", "proved"]);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("wrong");
  await expect(page.locator("article.bad pre")).toContainText("^^^^^");
});

test("verdicts come one by one, and the work can be skipped, stopped and started again", async ({ page }) => {
  await openText(page, `${MODEL}claim E[x' x] = n\n${ENDLESS}${ENDLESS}derive n`);
  await expect(verdicts(page)).toHaveText(["proved", "judging…", "waiting", "waiting"]);
  await press(page, "Skip");
  await expect(verdicts(page)).toHaveText(["proved", "undecided", "judging…", "waiting"]);
  await press(page, "Stop");
  await expect(verdicts(page)).toHaveText(["proved", "undecided", "not judged", "not judged"]);
  await expect.poll(() => page.workers().length).toBe(0);
  await press(page, "line 5");
  await press(page, "Check");
  await expect(verdicts(page)).toHaveText(["proved", "judging…", "waiting", "derived"]);
});

test("the time limit loses only its own statement", async ({ page }) => {
  await page.clock.install();
  await openText(page, `${MODEL}${ENDLESS}claim E[x' x] = n`);
  await expect(verdicts(page)).toHaveText(["judging…", "waiting"]);
  await page.clock.fastForward(61_000);
  await expect(verdicts(page)).toHaveText(["undecided", "proved"]);
  await expect(page.locator("article.open")).toContainText("time limit");
});

test("a panic loses only its own statement", async ({ page }) => {
  // The engine panics when it is asked for a statement that it does not have.
  await page.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (request): void {
      post.call(this, request.judge?.index === 1 ? { judge: { index: 99 } } : request);
    };
  });
  await openText(page, `${MODEL}claim E[x' x] = n; derive n; claim E[x' x] = N`);
  await expect(verdicts(page)).toHaveText(["proved", "undecided", "refuted"]);
  await expect(page.locator("article.open")).toContainText("a bug in wickcheck: index out of bounds");
});

test("an overflow of the stack loses only its own statement", async ({ page }) => {
  // How deep the engine can go depends on its build, so the overflow is planted in the worker.
  const planted = `{
    const encode = TextEncoder.prototype.encode;
    TextEncoder.prototype.encode = function (text) {
      return text.includes('"index":1') ? [this.encode(text)] : encode.call(this, text);
    };
  }`;
  await page.route("**/worker-*.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: planted + (await response.text()) });
  });
  await openText(page, "dim n; claim n = n; derive n; claim n = 2 n");
  await expect(verdicts(page)).toHaveText(["proved", "undecided", "refuted"]);
  await expect(page.locator("article.open")).toContainText("ran out of stack");
});

test("the models of the identities need not be open", async ({ page }) => {
  await openText(page, 'use "models/descent.wick"\nclaim n + n = 2 n');
  await expect(verdicts(page)).toHaveText(["proved"]);
});

test("a formula that is too deep for a browser loses only its own statement", async ({ page }) => {
  const lets = Array.from({ length: 140 }, (_, at) => `let v${at + 1} = 2 v${at} + 1\n`).join("");
  // Each term builds on the last, since an unoptimised engine has no stack even for what the limit allows.
  await openText(page, `dim n\nlet v0 = n\n${lets}derive v20 + v40 + v60 + v80 + v100 + v120 + v140\nclaim n = n`);
  await expect(verdicts(page)).toHaveText(["error", "proved"]);
  await expect(page.locator("article.bad")).toContainText("nested too deeply");
});

test("a size past 32 bits does not wrap", async ({ page }) => {
  await openText(page, `${MODEL}test norm(kron(x, x))^2 <= 0 if n = 65536`);
  await expect(page.locator("article.open")).toContainText("a size of 4294967296 is too large");
});

const IDENTITIES = readdirSync("../identities").filter((name) => name.endsWith(".wick"));
const QUICK = ["starter.wick", "paper.tex"];

// `cargo test` holds the command to the same.
for (const name of process.env.WICK_ALL_EXAMPLES ? IDENTITIES : QUICK) {
  test(`each statement of ${name} comes out as it demands`, async ({ page }) => {
    await openText(page, "");
    await openExample(page, name);
    await expect(page.locator("#summary[aria-busy=false] .chip.good").first()).toBeVisible();
    expect(await page.locator("article:not(.good)").allInnerTexts()).toEqual([]);
  });
}
