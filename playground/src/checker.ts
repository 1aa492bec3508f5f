import { check, type Observer } from "./check";
import { byId, messageOf } from "./dom";
import type { Editor } from "./editor";
import type { Engine } from "./engine";
import type { Input, Place, Tone } from "./protocol";
import { Verdicts } from "./verdicts";

/** Keeps what the page shows in step with the text: the verdicts, the margin, and the button that stops the work. */
export class Checker {
  readonly #engine: Promise<Engine>;
  readonly #editor: Editor;
  readonly #goTo: (place: Place) => void;
  #verdicts: Verdicts | undefined;
  #work: AbortController | undefined;

  constructor(engine: Promise<Engine>, editor: Editor, goTo: (place: Place) => void) {
    this.#engine = engine;
    this.#editor = editor;
    this.#goTo = goTo;
  }

  get isBusy(): boolean {
    return this.#work !== undefined;
  }

  /** The old verdicts go at once, and the work on the new ones starts after the delay. */
  async start(input: Input, delay: number): Promise<void> {
    this.#work?.abort();
    const work = new AbortController();
    const skip = async (): Promise<void> => (await this.#engine).interrupt("it was skipped");
    const verdicts = new Verdicts(input.name, { goTo: this.#goTo, skip });
    this.#verdicts = verdicts;
    this.#setWork(work);
    try {
      const [engine] = await Promise.all([this.#engine, new Promise((resolve) => setTimeout(resolve, delay))]);
      work.signal.throwIfAborted();
      await check(engine, input, this.#observer(input.name, verdicts), work.signal);
      verdicts.end();
    } catch (cause) {
      if (!work.signal.aborted) verdicts.end(messageOf(cause));
    }
    if (this.#work === work) this.#setWork(undefined);
  }

  stop(): void {
    this.#work?.abort();
    this.#verdicts?.end();
    this.#setWork(undefined);
  }

  follow(): void {
    this.#verdicts?.follow(this.#editor.line);
  }

  #setWork(work: AbortController | undefined): void {
    this.#work = work;
    byId("run").textContent = work ? "Stop" : "Check";
  }

  #observer(name: string, verdicts: Verdicts): Observer {
    const urgent = (): number | undefined => verdicts.at(this.#editor.line);
    const settled = (index: number, tones: Tone[]): void => {
      const statement = verdicts.reading?.statements[index];
      if (statement?.file === name) for (const tone of tones) this.#editor.sign(statement.line, tone);
      if (index === urgent()) this.follow();
    };
    return {
      urgent,
      read: (reading): void => {
        verdicts.list(reading);
        this.#editor.underline(reading.errors.filter((error) => error.file === name));
        this.follow();
      },
      started: (index): void => verdicts.started(index),
      judged: (index, outcomes): void => {
        verdicts.judged(index, outcomes);
        settled(
          index,
          outcomes.map((outcome) => outcome.tone),
        );
      },
      lost: (index, reason): void => {
        verdicts.lost(index, reason);
        settled(index, ["open"]);
      },
    };
  }
}
