/** The page as a user meets it. */

import { deflateSync } from "node:zlib";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export const MODEL = "dim n, N; random x[n], X[n, N] ~ Normal; let Q = X X'\n";
/** It takes far longer than any test waits. */
export const ENDLESS = "derive E[tr(Q^400)]\n";

/** Each test also fails on an error in the page, and on a request to anywhere else. */
export const test = base.extend({
  page: async ({ page, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.context().on("request", (request) => request.url().startsWith(`${baseURL}/`) || faults.push(request.url()));
    await use(page);
    expect(faults).toEqual([]);
  },
});

export function linkTo(files: unknown): string {
  return `/#files=${deflateSync(JSON.stringify(files)).toString("base64url")}`;
}

export async function openText(page: Page, text: string): Promise<void> {
  await page.goto(linkTo([{ name: "test.wick", text }]));
}

export function verdicts(page: Page): Locator {
  return page.locator("#verdicts .verdict");
}

export function editor(page: Page): Locator {
  return page.getByRole("textbox", { name: "Text to check" });
}

export async function press(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
}

export async function openExample(page: Page, name: string): Promise<void> {
  await press(page, "Examples");
  await page.locator("#choices").getByText(name, { exact: true }).click();
}
