import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { editor, linkTo, MODEL, openText, press, test, verdicts } from "./page";

test("a manuscript is opened and scanned, and its link brings it along", async ({ page, browser }) => {
  await openText(page, "# private");
  await page.locator("#open-chooser").setInputFiles("../docs/example/draft.tex");
  await expect(page.locator("#summary")).toContainText("displays unchecked");
  await press(page, "Scan");
  await expect(editor(page)).toContainText('use "draft.tex"');
  const found = ["proved", "refuted at step 2"];
  await expect(verdicts(page)).toContainText(found);

  await press(page, "Share");
  await expect(page.locator("#shared")).toHaveText("draft.wick, draft.tex");
  const other = await browser.newPage();
  await other.goto(await page.getByRole("textbox", { name: "Link" }).inputValue());
  await expect(verdicts(other)).toContainText(found);
  await expect(other.locator(".tab .name")).toHaveText(["draft.tex", "draft.wick"]);
  await other.locator("article.bad .place").click();
  await expect(other.locator("[aria-current=true]")).toHaveText("draft.tex");
  await other.close();
});

test("the files of a folder find each other", async ({ page }, info) => {
  mkdirSync(info.outputPath("paper/parts"), { recursive: true });
  const main = "\\documentclass{article}\n% wick: dim n\n\\begin{document}\n\\input{./parts/one}\n\\end{document}";
  writeFileSync(info.outputPath("paper/main.tex"), main);
  writeFileSync(info.outputPath("paper/parts/one.tex"), "% wick: claim\r\n\\[ n + n = 2 n \\]\r\n");
  await openText(page, "");
  await page.locator("#folder-chooser").setInputFiles(info.outputPath("paper"));
  await expect(verdicts(page)).toHaveText(["proved"]);
  await expect(page.locator(".place")).toHaveText("parts/one.tex:2");
});

test("a file that is no text is refused", async ({ page }) => {
  await openText(page, "");
  const buffer = Buffer.from("dim n", "utf16le");
  await page.locator("#open-chooser").setInputFiles({ name: "wide.wick", mimeType: "text/plain", buffer });
  await expect(page.getByRole("alert")).toContainText("wide.wick is not text in UTF-8");
});

test("an edit survives a reload, and can be saved", async ({ page }) => {
  await openText(page, "dim n");
  await editor(page).fill("dim m; derive m + m # Σ");
  await page.reload();
  await expect(verdicts(page)).toHaveText(["derived"]);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
  expect(readFileSync(await download.path(), "utf8")).toBe("dim m; derive m + m # Σ");
});

test("a link overwrites nothing", async ({ page }) => {
  await openText(page, "# mine");
  await expect(editor(page)).toHaveText("# mine");
  await openText(page, "# theirs");
  await expect(editor(page)).toHaveText("# theirs");
  await press(page, "test-2.wick");
  await expect(editor(page)).toHaveText("# mine");
});

test("an edit in one window reaches another", async ({ page, context }) => {
  await openText(page, "dim n; claim n = n");
  await expect(verdicts(page)).toHaveText(["proved"]);
  const other = await context.newPage();
  await other.goto("/");
  await editor(other).fill("dim n; claim n = 2 n");
  await expect(verdicts(page)).toHaveText(["refuted"]);
});

test("markup in a name, a label or an error stays text", async ({ page }) => {
  const markup = "<img src=x><b id=planted>";
  const text = `${MODEL}claim "${markup}": E[x' x] = n\nclaim ${markup}\nuse "${markup}"`;
  await page.goto(linkTo([{ name: `${markup}.wick`, text }]));
  await expect(verdicts(page)).toHaveText(["error", "error", "proved"]);
  await expect(page.locator("article h3")).toHaveText(markup);
  await expect(page.locator(".tab .name")).toHaveText(`${markup}.wick`);
  await expect(page.locator("#planted, main img")).toHaveCount(0);
});

const BAD_LINKS = {
  "cut short": linkTo([{ name: "a.wick", text: MODEL }]).slice(0, -8),
  "of another shape": linkTo([{ name: "a.wick", text: 1 }, null]),
  "too large": linkTo([{ name: "a.wick", text: " ".repeat(9 << 20) }]),
};

for (const [fault, link] of Object.entries(BAD_LINKS)) {
  test(`a link that is ${fault} is refused`, async ({ page }) => {
    await page.goto(link);
    await expect(page.getByRole("alert")).toContainText("This link cannot be opened");
    await expect(page.locator(".tab .name")).toHaveText(["welcome.wick"]);
  });
}
