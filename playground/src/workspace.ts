import { notify } from "./dom";
import { MODELS } from "./examples";
import type { Input } from "./protocol";

export interface TextFile {
  name: string;
  text: string;
}

/** Each file has a key of its own, so that two windows do not overwrite each other's. */
const FILE_KEY = "wickcheck:file:";
const CURRENT_KEY = "wickcheck:current";

/** The open files, kept in the browser's storage. */
export class Workspace {
  readonly #files = new Map<string, string>();
  #current = "";

  /** `onChange` is called when another window has changed a file. */
  constructor(onChange: () => void) {
    stored(() => {
      for (const [key, text] of Object.entries(localStorage)) this.#take(key, text);
      this.#current = localStorage.getItem(CURRENT_KEY) ?? "";
    });
    addEventListener("storage", ({ key, newValue }) => {
      // A file that is closed there stays open here.
      if (key !== null && newValue !== null && this.#take(key, newValue)) onChange();
    });
  }

  get names(): string[] {
    return [...this.#files.keys()].sort();
  }

  get current(): TextFile {
    const name = this.#files.has(this.#current) ? this.#current : (this.names[0] ?? "");
    return { name, text: this.text(name) ?? "" };
  }

  get input(): Input {
    return { name: this.current.name, files: Object.fromEntries([...MODELS, ...this.#files]) };
  }

  text(name: string): string | undefined {
    return this.#files.get(name);
  }

  select(name: string): void {
    this.#current = name;
    stored(() => localStorage.setItem(CURRENT_KEY, name));
  }

  write({ name, text }: TextFile): void {
    this.#files.set(name, text);
    stored(() => localStorage.setItem(FILE_KEY + name, text));
  }

  /** No text is lost: another file of the same name is kept under a new one. */
  add(files: TextFile[]): void {
    const kept: string[] = [];
    const arriving = files.map((file) => file.name);
    for (const file of files) {
      const [old, text] = [this.text(file.name), file.text.replace(/\r\n?/g, "\n")];
      if (old !== undefined && old !== text) {
        const name = this.freeName(file.name, arriving);
        this.write({ name, text: old });
        kept.push(`Your earlier ${file.name} is kept as ${name}.`);
        notify(kept.join(" "));
      }
      this.write({ name: file.name, text });
    }
  }

  close(name: string): void {
    this.#files.delete(name);
    stored(() => localStorage.removeItem(FILE_KEY + name));
  }

  freeName(wanted: string, taken: string[] = []): string {
    let name = wanted;
    for (let number = 2; this.#files.has(name) || taken.includes(name); number++) {
      name = wanted.replace(/(\.\w+)?$/, `-${number}$1`);
    }
    return name;
  }

  #take(key: string, text: string): boolean {
    const isFile = key.startsWith(FILE_KEY);
    if (isFile) this.#files.set(key.slice(FILE_KEY.length), text);
    return isFile;
  }
}

/** The storage may be full, or turned off. */
function stored(access: () => void): void {
  try {
    access();
  } catch {
    notify("This browser cannot keep your text for a reload. Save it as a file.");
  }
}
