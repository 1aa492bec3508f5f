/** Holds one instance of the engine. Its first message is the compiled module, and each later one a request. */

import type { Reply } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  answer(): void;
}

let engine: Exports;
let last: Reply | undefined;

/** An address past 2 GiB arrives as a negative number. */
function bytes(start: number, length: number): Uint8Array {
  return new Uint8Array(engine.memory.buffer, start >>> 0, length >>> 0);
}

function reply(start: number, length: number): void {
  last = JSON.parse(new TextDecoder().decode(bytes(start, length)));
}

function answer(request: unknown): Reply | undefined {
  last = undefined;
  try {
    const json = JSON.stringify(request, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
    const encoded = new TextEncoder().encode(json);
    bytes(engine.reserve(encoded.length), encoded.length).set(encoded);
    engine.answer();
    return last;
  } catch (trap) {
    // A panic has told its cause by now.
    return last ?? { fault: `the browser ran out of stack or memory (${trap}); the command wick has more of both` };
  }
}

self.onmessage = ({ data }: MessageEvent<unknown>): void => {
  if (data instanceof WebAssembly.Module) {
    engine = new WebAssembly.Instance(data, { worker: { reply } }).exports as unknown as Exports;
  } else {
    self.postMessage(answer(data));
  }
};
