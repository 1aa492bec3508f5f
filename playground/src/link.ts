/** Files as the fragment of an address, which a browser sends to no server. */

import { LIMIT } from "./files";
import type { TextFile } from "./workspace";

export const PREFIX = "#files=";
const LONGEST_NAME = 255;

export async function encode(files: TextFile[]): Promise<string> {
  const packed = new Blob([JSON.stringify(files)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** The first file is the one to show. There are none if the link is cut short, damaged or past the limit. */
export async function decode(fragment: string): Promise<TextFile[]> {
  try {
    const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    const files: unknown = await new Response(unpacked.pipeThrough(limited())).json();
    return Array.isArray(files) && files.length <= LIMIT.files && files.every(isFile) ? files : [];
  } catch {
    return [];
  }
}

/** A short link can unpack to a huge text. */
function limited(): TransformStream<Uint8Array, Uint8Array> {
  let room = LIMIT.mib << 20;
  return new TransformStream({
    transform(chunk, controller): void {
      room -= chunk.length;
      if (room < 0) throw new RangeError();
      controller.enqueue(chunk);
    },
  });
}

function isFile(file: Partial<Record<keyof TextFile, unknown>> | null): file is TextFile {
  const isName = (name: string): boolean => name !== "" && name.length <= LONGEST_NAME && name.isWellFormed();
  return typeof file?.text === "string" && typeof file.name === "string" && isName(file.name);
}
