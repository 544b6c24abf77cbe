/** Takes UTF-8, UTF-16 with a byte-order mark, and Windows-1252, as the command does. `isCut` if more would follow. */
export async function readText(file: Blob, isCut = false): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marked = { 255: "utf-16le", 254: "utf-16be" }[bytes[0] ?? 0];
  try {
    return new TextDecoder(marked, { fatal: true }).decode(bytes, { stream: isCut });
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}
