import type { Calls, Reply } from "./protocol";

/** As the command's default. */
const TIME_LIMIT_SECONDS = 60;

/** Why a request got no answer. The worker is gone, and with it what it had read. */
export class Fault extends Error {}

/** The engine in a worker. WebAssembly cannot be interrupted or unwound, so every way out ends the worker. */
export class Engine {
  readonly #module: WebAssembly.Module;
  #worker: Worker | undefined;
  #abandon: ((fault: Fault) => void) | undefined;

  constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  /** One request at a time: a new one ends the one that is under way. */
  ask<Name extends keyof Calls>(name: Name, question: Calls[Name]["question"]): Promise<Calls[Name]["answer"]> {
    this.interrupt("it was stopped");
    this.#worker ??= this.#start();
    const worker = this.#worker;
    return new Promise((resolve, reject) => {
      const late = `the time limit of ${TIME_LIMIT_SECONDS} s was reached`;
      const timer = setTimeout(() => this.interrupt(late), TIME_LIMIT_SECONDS * 1000);
      const settle = (): void => {
        clearTimeout(timer);
        this.#abandon = undefined;
        worker.onmessage = null;
        worker.onerror = null;
      };
      this.#abandon = (fault): void => {
        settle();
        reject(fault);
      };
      worker.onerror = (event): void => this.interrupt(`the engine did not start: ${event.message ?? "no worker"}`);
      worker.onmessage = ({ data }: MessageEvent<Reply>): void => {
        if ("fault" in data) {
          this.interrupt(data.fault);
        } else {
          settle();
          resolve(data.answer as Calls[Name]["answer"]);
        }
      };
      worker.postMessage({ [name]: question });
    });
  }

  /** Ends the request that is under way, if there is one. */
  interrupt(reason: string): void {
    if (this.#abandon) {
      this.#worker?.terminate();
      this.#worker = undefined;
      this.#abandon(new Fault(reason));
    }
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.postMessage(this.#module);
    return worker;
  }
}
