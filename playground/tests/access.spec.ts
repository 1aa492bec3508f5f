import { expect, type Locator } from "@playwright/test";
import { editor, openText, test, verdicts } from "./page";

test("the keyboard is enough", async ({ page }) => {
  const tabTo = async (target: Locator): Promise<void> => {
    for (let presses = 0; presses < 50; presses++) {
      if (await target.evaluate((one) => one === document.activeElement)) break;
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
  };
  await openText(page, "");
  await tabTo(editor(page));
  await page.keyboard.type("dim n\nclaim n = n");
  await expect(page.locator("#summary[aria-busy=false]")).toHaveText("1 proved");
  await tabTo(page.getByRole("button", { name: "line 2" }));
  await page.keyboard.press("Enter");
  await expect(editor(page)).toBeFocused();
  await tabTo(page.getByRole("button", { name: "Examples" }));
  await page.keyboard.press("Enter");
  await tabTo(page.getByRole("button", { name: "starter.wick One step" }));
  await page.keyboard.press("Enter");
  await expect(verdicts(page)).toHaveText(["proved", "proved", "derived"]);
});

test("a phone shows the text, the verdicts and all controls, and nothing is too wide", async ({ page }) => {
  await page.setViewportSize({ width: 340, height: 700 });
  await page.goto("/");
  await expect(verdicts(page)).toHaveText(["proved", "refuted", "derived", "proved"]);
  for (const part of await page.locator("#top button, #run, #editor, #scroller").all()) {
    await expect(part).toBeInViewport({ ratio: 0.99 });
  }
  for (const part of await page.locator("html, #scroller, .cm-scroller").all()) {
    expect(await part.evaluate((one) => one.scrollWidth - one.clientWidth)).toBe(0);
  }
});
