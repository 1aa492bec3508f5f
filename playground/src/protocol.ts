/** What the engine is asked, and what it answers. `src/playground/requests.rs` has the same shapes. */

/** One file, and all those that it may bring in, by their paths. */
export interface Input {
  name: string;
  files: Record<string, string>;
}

export interface Place {
  file: string;
  line: number;
}

export interface Statement extends Place {
  label: string | null;
}

export interface InputError extends Place {
  column: number;
  message: string;
  hint: string | null;
  /** As the command prints it: the message, the line with its marks, and the hint. */
  rendered: string;
}

/** A display of a manuscript that `claim all` could not read. */
export interface Unreadable extends Place {
  number: number;
  cause: string;
}

export interface Reading {
  statements: Statement[];
  errors: InputError[];
  unchecked: number;
  unreadable: Unreadable[];
  included: string[];
}

export type Tone = "good" | "open" | "bad";

export interface Outcome {
  words: string;
  tone: Tone;
  /** The only markup that the page takes from outside. The engine has escaped all text in it. */
  html: string;
}

export interface Calls {
  read: { question: Input; answer: Reading };
  /** A statement of the last reading. An implication has outcomes for its premises too. */
  judge: { question: { index: number }; answer: Outcome[] };
  scan: { question: Input; answer: { draft: string } | { refusal: string } };
}

/** After a fault, the worker is of no more use. */
export type Reply = { answer: unknown } | { fault: string };
