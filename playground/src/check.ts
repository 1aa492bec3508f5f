import { type Engine, Fault } from "./engine";
import type { Input, Outcome, Reading } from "./protocol";

export interface Observer {
  read(reading: Reading): void;
  /** The statement that is wanted before the others. */
  urgent(): number | undefined;
  started(index: number): void;
  judged(index: number, outcomes: Outcome[]): void;
  lost(index: number, reason: string): void;
}

/**
 * Reads a file, and judges its statements one by one. A fault in one of them loses only that one.
 * Once the signal is given, this throws, and the observer hears nothing more.
 */
export async function check(engine: Engine, input: Input, observer: Observer, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  signal.addEventListener("abort", () => engine.interrupt("it was stopped"));
  const reading = await engine.ask("read", input);
  signal.throwIfAborted();
  observer.read(reading);

  const waiting = new Set(reading.statements.keys());
  let isRead = true;
  for (const next of reading.statements.keys()) {
    while (waiting.has(next)) {
      const urgent = observer.urgent() ?? next;
      const index = waiting.has(urgent) ? urgent : next;
      waiting.delete(index);
      observer.started(index);
      try {
        if (!isRead) await engine.ask("read", input);
        signal.throwIfAborted();
        const outcomes = await engine.ask("judge", { index });
        signal.throwIfAborted();
        isRead = true;
        observer.judged(index, outcomes);
      } catch (fault) {
        signal.throwIfAborted();
        if (!(fault instanceof Fault)) throw fault;
        isRead = false;
        observer.lost(index, fault.message);
      }
    }
  }
}
