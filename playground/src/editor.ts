import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import {
  EditorView,
  GutterMarker,
  gutter,
  highlightActiveLine,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from "@codemirror/view";
import { element } from "./dom";
import { language } from "./language";
import type { InputError, Tone } from "./protocol";
import type { TextFile } from "./workspace";

export interface Listener {
  edited(text: string): void;
  moved(): void;
  check(): void;
}

const SIGNS: Record<Tone, string> = { good: "✓", open: "?", bad: "✗" };

class Sign extends GutterMarker {
  readonly tone: Tone;

  constructor(tone: Tone) {
    super();
    this.tone = tone;
  }

  override eq(other: Sign): boolean {
    return other.tone === this.tone;
  }

  override toDOM(): Node {
    return element("span", `sign ${this.tone}`, SIGNS[this.tone]);
  }
}

const addSign = StateEffect.define<{ at: number; tone: Tone }>();
const clearSigns = StateEffect.define();

/** A line has one sign: the worst. */
function withSign(signs: RangeSet<Sign>, { at, tone }: { at: number; tone: Tone }): RangeSet<Sign> {
  const old = signs.iter(at);
  if (old.from === at && old.value && (old.value.tone === "bad" || tone === "good")) return signs;
  return signs.update({ add: [new Sign(tone).range(at)], filter: (from) => from !== at, filterFrom: at, filterTo: at });
}

const signs = StateField.define<RangeSet<Sign>>({
  create: () => RangeSet.empty,
  update(before, { docChanged, effects }): RangeSet<Sign> {
    if (docChanged || effects.some((effect) => effect.is(clearSigns))) return RangeSet.empty;
    return effects.reduce((all, effect) => (effect.is(addSign) ? withSign(all, effect.value) : all), before);
  },
  provide: (field) => gutter({ class: "signs", markers: (view) => view.state.field(field) }),
});

/** The text of one file at a time, with verdicts in its margin and errors underlined. */
export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  /** Each file keeps its cursor, and what can be undone. */
  readonly #states = new Map<string, EditorState>();
  #name = "";

  constructor(parent: HTMLElement, listener: Listener) {
    const check = (): boolean => {
      listener.check();
      return true;
    };
    const tell = ({ docChanged, selectionSet, state }: ViewUpdate): void => {
      if (docChanged) listener.edited(state.doc.toString());
      else if (selectionSet) listener.moved();
    };
    this.#view = new EditorView({ parent });
    this.#extensions = [
      lineNumbers(),
      signs,
      history(),
      bracketMatching(),
      highlightActiveLine(),
      // Tab is not bound, so that it leaves the editor.
      keymap.of([{ key: "Mod-Enter", run: check }, ...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Text to check" }),
      EditorView.updateListener.of(tell),
    ];
  }

  /** The line of the cursor, from 1. */
  get line(): number {
    const { doc, selection } = this.#view.state;
    return doc.lineAt(selection.main.head).number;
  }

  show({ name, text }: TextFile): void {
    this.#states.set(this.#name, this.#view.state);
    const [known, extensions] = [this.#states.get(name), [this.#extensions, language(name)]];
    const state = known?.doc.toString() === text ? known : EditorState.create({ doc: text, extensions });
    if (state !== this.#view.state) {
      this.#view.setState(state);
      this.#view.dispatch({ scrollIntoView: true });
    }
    this.#name = name;
  }

  goTo(line: number): void {
    const anchor = this.#start(line);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.#view.focus();
  }

  clear(): void {
    this.#view.dispatch(setDiagnostics(this.#view.state, []), { effects: clearSigns.of(null) });
  }

  sign(line: number, tone: Tone): void {
    this.#view.dispatch({ effects: addSign.of({ at: this.#start(line), tone }) });
  }

  underline(errors: InputError[]): void {
    const { state } = this.#view;
    const diagnostic = ({ line, column, message }: InputError): Diagnostic => {
      const { from: start, to: end, text } = state.doc.lineAt(this.#start(line));
      // The engine counts characters, and the editor units of UTF-16.
      const from = start + [...text.slice(0, 2 * column)].slice(0, column - 1).join("").length;
      return { from, to: Math.max(state.wordAt(from)?.to ?? 0, Math.min(from + 1, end)), severity: "error", message };
    };
    const effects = errors.map(({ line }) => addSign.of({ at: this.#start(line), tone: "bad" }));
    this.#view.dispatch(setDiagnostics(state, errors.map(diagnostic)), { effects });
  }

  #start(line: number): number {
    const { doc } = this.#view.state;
    return doc.line(Math.min(line, doc.lines)).from;
  }
}
