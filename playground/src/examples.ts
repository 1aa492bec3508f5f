/** The files that come with the page, by their paths. */

import welcome from "./welcome.wick?raw";

function below(folder: string, files: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(files).map(([path, text]) => [path.slice(folder.length), text]));
}

const identities = below(
  "../../identities/",
  import.meta.glob<string>("../../identities/*.wick", { query: "?raw", import: "default", eager: true }),
);

const manuscripts = below(
  "../../docs/example/",
  import.meta.glob<string>("../../docs/example/*.tex", { query: "?raw", import: "default", eager: true }),
);

/** Any file may `use` these without their being open. */
export const MODELS = below(
  "../../identities/",
  import.meta.glob<string>("../../identities/models/*.wick", { query: "?raw", import: "default", eager: true }),
);

export const WELCOME = { name: "welcome.wick", text: welcome };

export const EXAMPLES = new Map([[WELCOME.name, WELCOME.text], ...manuscripts, ...identities]);

/** The first comment, or the title of a manuscript. */
export function description(text: string): string {
  const title = /\\title\{(.*)\}/.exec(text)?.[1];
  return title ? `A LaTeX manuscript: ${title}.` : (/^# (.*)/.exec(text)?.[1] ?? "");
}
