/** Files from the user's disk, and back to it. */

import { element } from "./dom";
import type { TextFile } from "./workspace";

/** For all that is opened at once, from the disk or from a link. */
export const LIMIT = { files: 200, mib: 8 };

const MANUSCRIPT = /\.(tex|md|markdown|qmd|rmd|ipynb)$/i;
const OTHER = /\.(wick|sty)$|(^|\/)myst\.yml$/i;

export function isManuscript(name: string): boolean {
  return MANUSCRIPT.test(name);
}

/** The main file comes first. Those of a folder keep their paths within it. */
export async function readChosen(chosen: File[]): Promise<TextFile[]> {
  const known = chosen.filter((file) => isManuscript(file.name) || OTHER.test(file.name));
  if (known.length === 0) throw new Error("there is no .wick file and no manuscript, such as a .tex or .md file");
  if (known.length > LIMIT.files || known.reduce((sum, file) => sum + file.size, 0) > LIMIT.mib << 20) {
    throw new Error(`the limit is ${LIMIT.files} files and ${LIMIT.mib} MiB`);
  }
  const files = await Promise.all(known.map(read));
  const rank = ({ name, text }: TextFile): number =>
    [name.endsWith(".wick"), text.includes("\\documentclass"), isManuscript(name), true].indexOf(true);
  return files.sort((one, other) => rank(one) - rank(other));
}

async function read(file: File): Promise<TextFile> {
  const text = await file.text();
  if (text.includes("\0")) throw new Error(`${file.name} is not text in UTF-8`);
  return { name: file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name, text };
}

export function save({ name, text }: TextFile): void {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
