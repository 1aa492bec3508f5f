/** Joins the controls of the page to the files, the editor and the engine. */

import "./style.css";
import engineUrl from "../../target/playground/wasm32-unknown-unknown/release/wickcheck.wasm?url";
import { Checker } from "./checker";
import { button, byId, element, messageOf, notify } from "./dom";
import { Editor } from "./editor";
import { Engine } from "./engine";
import { description, EXAMPLES, MODELS, WELCOME } from "./examples";
import { isManuscript, LIMIT, readChosen, save } from "./files";
import * as link from "./link";
import type { Calls, Place } from "./protocol";
import { type TextFile, Workspace } from "./workspace";

/** How long typing must pause before the text is judged, in milliseconds. */
const PAUSE = 300;

const compiled = WebAssembly.compileStreaming(fetch(engineUrl));
const engine = (): Promise<Engine> => compiled.then((module) => new Engine(module));
/** For what is asked while the checker's engine is at work. */
const spare = engine();

const workspace = new Workspace(show);
const editor = new Editor(byId("editor"), {
  edited(text: string): void {
    workspace.write({ name: workspace.current.name, text });
    // The editor takes no change while it tells of one.
    queueMicrotask(() => check(PAUSE));
  },
  moved: () => checker.follow(),
  check: () => check(0),
});
const checker = new Checker(engine(), editor, goTo);

function check(delay: number): void {
  editor.clear();
  void checker.start(workspace.input, delay);
}

function show(): void {
  if (workspace.names.length === 0) workspace.add([WELCOME]);
  const { current } = workspace;
  workspace.select(current.name);
  editor.show(current);
  byId("scan").hidden = !isManuscript(current.name);
  showTabs();
  check(0);
}

function showTabs(): void {
  const tabs = byId("tabs");
  const hadFocus = tabs.contains(document.activeElement);
  const tab = (name: string): HTMLElement => {
    const [choose, shut] = [button("name", () => select(name), name), button("close", () => close(name), "×")];
    choose.ariaCurrent = String(name === workspace.current.name);
    shut.ariaLabel = `Close ${name}`;
    return element("span", "tab", choose, shut);
  };
  tabs.replaceChildren(...workspace.names.map(tab));
  const chosen = tabs.querySelector<HTMLElement>("[aria-current=true]");
  chosen?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (hadFocus) chosen?.focus();
}

function select(name: string): void {
  workspace.select(name);
  show();
  byId("scroller").scrollTop = 0;
}

/** Shows the first of them. */
function open(files: TextFile[]): void {
  workspace.add(files);
  select(files[0]?.name ?? "");
}

function close(name: string): void {
  const isReplaceable = ["", EXAMPLES.get(name), MODELS.get(name)].includes(workspace.text(name));
  if (isReplaceable || confirm(`Close ${name}? The playground will forget its text.`)) {
    workspace.close(name);
    show();
  }
}

function goTo({ file, line }: Place): void {
  const text = workspace.text(file) ?? MODELS.get(file);
  if (text === undefined) return;
  if (file !== workspace.current.name) open([{ name: file, text }]);
  editor.goTo(line);
}

async function ask<Name extends "read" | "scan">(name: Name): Promise<Calls[Name]["answer"]> {
  return (await spare).ask(name, workspace.input);
}

async function scan(): Promise<void> {
  const { name } = workspace.current;
  const found = await ask("scan");
  if ("refusal" in found) throw new Error(found.refusal);
  // The paths in a draft lead from the top folder.
  open([{ name: name.replace(/^.*\//, "").replace(/\.\w+$/, ".wick"), text: found.draft }]);
}

/** The link holds the file that is shown and those that it brings in, and no others. */
async function share(): Promise<void> {
  const { name, files } = workspace.input;
  // A text on which the engine fails is worth sharing too.
  const { included } = await ask("read").catch(() => ({ included: [] }));
  const names = new Set([name, ...included]);
  const own = [...names].filter((one) => workspace.text(one) !== undefined);
  const field = byId<HTMLInputElement>("address");
  field.value = new URL(
    await link.encode(own.map((one) => ({ name: one, text: files[one] ?? "" }))),
    location.href,
  ).href;
  byId("shared").textContent = own.join(", ");
  byId("copy").textContent = "Copy";
  byId<HTMLDialogElement>("sharing").showModal();
  field.select();
}

async function copy(): Promise<void> {
  await navigator.clipboard.writeText(byId<HTMLInputElement>("address").value);
  byId("copy").textContent = "Copied";
}

async function followLink(): Promise<void> {
  const fragment = location.hash;
  if (!fragment.startsWith(link.PREFIX)) return show();
  // A reload is to keep the edits, and not to open the link again.
  history.replaceState(null, "", location.pathname + location.search);
  const files = await link.decode(fragment);
  if (files.length > 0) return open(files);
  notify(`This link cannot be opened: it is cut short, damaged, or holds more than ${LIMIT.mib} MiB.`);
  show();
}

function onClick(id: string, action: () => unknown): void {
  byId(id).addEventListener("click", async () => {
    try {
      await action();
    } catch (cause) {
      notify(`Cannot ${id}: ${messageOf(cause)}.`);
    }
  });
}

for (const id of ["open", "folder"]) {
  const chooser = byId<HTMLInputElement>(`${id}-chooser`);
  onClick(id, () => chooser.click());
  chooser.addEventListener("change", () => {
    readChosen([...(chooser.files ?? [])]).then(open, (cause) => notify(`Cannot open this: ${messageOf(cause)}.`));
    chooser.value = "";
  });
}

for (const [name, text] of EXAMPLES) {
  const choose = (): void => {
    byId<HTMLDialogElement>("gallery").close();
    open([{ name, text }]);
  };
  byId("choices").append(button("choice", choose, element("code", "", name), element("span", "", description(text))));
}

onClick("examples", () => byId<HTMLDialogElement>("gallery").showModal());
onClick("new", () => {
  open([{ name: workspace.freeName("new.wick"), text: "" }]);
  editor.goTo(1);
});
onClick("save", () => save(workspace.current));
onClick("share", share);
onClick("copy", copy);
onClick("scan", scan);
onClick("run", () => (checker.isBusy ? checker.stop() : check(0)));
addEventListener("hashchange", followLink);
void followLink();
