import { button, byId, element } from "./dom";
import { isManuscript } from "./files";
import type { InputError, Outcome, Place, Reading, Statement, Tone } from "./protocol";

export interface Listener {
  goTo(place: Place): void;
  skip(): void;
}

const NO_STATEMENT = "Nothing to judge yet. Declare what you need, then write a claim, refute, derive or test.";
const NOT_SCANNED = "No statement takes a display of this manuscript. Scan drafts the declarations and claims.";

/** The words wrap, and the marked line does not. */
function explanation({ message, hint, rendered }: InputError): Node[] {
  const marked = rendered.split("\n").filter((line) => /^[ \d]+\| /.test(line));
  const parts = [element("p", "", message), element("pre", "", marked.join("\n"))];
  return hint === null ? parts : [...parts, element("p", "faint", `Hint: ${hint}`)];
}

/** The verdicts on one state of the text, and their summary. Making one takes those before it off the page. */
export class Verdicts {
  readonly #list = byId("verdicts");
  readonly #listener: Listener;
  readonly #name: string;
  readonly #counts = new Map<string, { tone: Tone; count: number }>();
  #reading: Reading | undefined;
  #rows: HTMLElement[] = [];
  #marked: HTMLElement | undefined;
  #waiting = 0;
  #activity: string | undefined = "reading…";

  constructor(name: string, listener: Listener) {
    this.#name = name;
    this.#listener = listener;
    // The list keeps its height for now, so that it stays where the user has scrolled it.
    this.#list.style.minHeight = `${this.#list.offsetHeight}px`;
    this.#list.replaceChildren();
    this.#summarise();
  }

  get reading(): Reading | undefined {
    return this.#reading;
  }

  list(reading: Reading): void {
    const { statements, errors, unreadable } = reading;
    this.#reading = reading;
    this.#waiting = statements.length;
    this.#rows = statements.map((statement) => element("div", "row", this.#card(statement, "waiting", "waiting")));
    for (const error of errors) {
      this.#list.append(this.#card({ ...error, label: null }, "bad", "error", ...explanation(error)));
    }
    for (const row of this.#rows) this.#list.append(row);
    for (const display of unreadable) {
      const place = { ...display, label: `Display ${display.number}` };
      this.#list.append(this.#card(place, "open", "unchecked", element("p", "", display.cause)));
    }
    if (!this.#list.hasChildNodes()) {
      this.#list.append(element("p", "empty", isManuscript(this.#name) ? NOT_SCANNED : NO_STATEMENT));
    }
    this.#summarise();
  }

  /** The last statement that starts on this line or above it. */
  at(line: number): number | undefined {
    const index = this.#reading?.statements.findLastIndex((one) => one.file === this.#name && one.line <= line);
    return index === -1 ? undefined : index;
  }

  /** Marks the statement on this line, and scrolls to it. */
  follow(line: number): void {
    this.#marked?.classList.remove("marked");
    this.#marked = this.#rows[this.at(line) ?? -1];
    this.#marked?.classList.add("marked");
    // An error stands at the top, and is not to be scrolled away.
    const shown = this.#reading?.errors.length ? this.#list.firstElementChild : this.#marked;
    shown?.scrollIntoView({ block: "nearest" });
  }

  started(index: number): void {
    this.#activity = `${this.#waiting} to go…`;
    const skip = button("skip", () => this.#listener.skip(), "Skip");
    this.#fill(index, (statement) => [this.#card(statement, "waiting", "judging…", skip)]);
  }

  judged(index: number, outcomes: Outcome[]): void {
    for (const { words, tone } of outcomes) this.#count(words, tone);
    this.#waiting--;
    this.#fill(index, (statement) => outcomes.map((outcome) => this.#typeset(statement, outcome)));
  }

  lost(index: number, reason: string): void {
    this.#count("undecided", "open");
    this.#waiting--;
    const details = element("dl", "", element("dt", "", "Reason"), element("dd", "", reason));
    this.#fill(index, (statement) => [this.#card(statement, "open", "undecided", details)]);
  }

  /** The work is over, whether or not all was judged. */
  end(failure?: string): void {
    for (const verdict of this.#list.querySelectorAll(".waiting .verdict")) verdict.textContent = "not judged";
    this.#list.querySelector(".skip")?.remove();
    if (failure) this.#list.prepend(element("p", "empty", `Nothing more was judged: ${failure}.`));
    this.#list.style.minHeight = "";
    this.#activity = undefined;
    this.#summarise();
  }

  #count(words: string, tone: Tone): void {
    // The same words have another tone where Monte Carlo contradicts them.
    const key = `${tone} ${words}`;
    this.#counts.set(key, { tone, count: (this.#counts.get(key)?.count ?? 0) + 1 });
  }

  #fill(index: number, cards: (statement: Statement) => Node[]): void {
    const [statement, row] = [this.#reading?.statements[index], this.#rows[index]];
    if (statement) row?.replaceChildren(...cards(statement));
    this.#summarise();
  }

  #typeset(statement: Statement, outcome: Outcome): Node {
    const template = element("template", "");
    template.innerHTML = outcome.html;
    template.content.querySelector("header .faint")?.replaceWith(this.#link(statement));
    return template.content;
  }

  #card(statement: Statement, tone: Tone | "waiting", words: string, ...body: Node[]): HTMLElement {
    const title = statement.label === null ? [] : [element("h3", "", statement.label)];
    const header = element("header", "", ...title, element("span", "verdict", words), this.#link(statement));
    return element("article", tone, header, ...body);
  }

  #link(place: Place): HTMLElement {
    const words = place.file === this.#name ? `line ${place.line}` : `${place.file}:${place.line}`;
    return button("place", () => this.#listener.goTo(place), words);
  }

  #summarise(): void {
    const chip = (tone: string, count: number, words: string): HTMLElement[] =>
      count > 0 ? [element("span", `chip ${tone}`, `${count} ${words}`)] : [];
    const [errors, unchecked] = [this.#reading?.errors.length ?? 0, this.#reading?.unchecked ?? 0];
    const summary = byId("summary");
    summary.ariaBusy = String(this.#activity !== undefined);
    summary.replaceChildren(
      ...chip("bad", errors, errors === 1 ? "error" : "errors"),
      ...[...this.#counts].flatMap(([key, { tone, count }]) => chip(tone, count, key.slice(tone.length + 1))),
      ...chip("", unchecked, `${unchecked === 1 ? "display" : "displays"} unchecked`),
      ...(this.#activity ? [element("span", "faint", this.#activity)] : chip("", this.#waiting, "not judged")),
    );
  }
}
