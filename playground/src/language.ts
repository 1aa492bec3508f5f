/** Colours for the text. They are only a help to the eye: the engine alone reads it. */

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { stex } from "@codemirror/legacy-modes/mode/stex";
import type { Extension } from "@codemirror/state";
import { classHighlighter } from "@lezer/highlight";
import { isManuscript } from "./files";

const KEYWORDS = "dim scalar vector matrix random let assume section use read convention claim refute derive test skip";
const CLAUSES = "where if for in and";

const TOKENS: [RegExp, string | null][] = [
  [/^[#%].*/, "comment"],
  [/^"[^"]*"/, "string"],
  [/^\\([a-zA-Z]+|.)/, "tagName"],
  [new RegExp(`^(${`${KEYWORDS} ${CLAUSES}`.replaceAll(" ", "|")})\\b`, "i"), "keyword"],
  [/^\d+(\.\d+)?/, "number"],
  [/^\w+|^./, null],
];

const wick = StreamLanguage.define({
  token(stream): string | null {
    const found = TOKENS.find(([pattern]) => stream.match(pattern));
    if (!found) stream.next();
    return found?.[1] ?? null;
  },
  languageData: { commentTokens: { line: "#" } },
});

const latex = StreamLanguage.define(stex);

export function language(name: string): Extension {
  return [syntaxHighlighting(classHighlighter), /\.(tex|sty)$/i.test(name) ? latex : isManuscript(name) ? [] : wick];
}
