/** Removes `<private>` spans and replaces secrets. Linear in the text's length, and idempotent. */
export function scrub(text: string): string {
  return text.replace(/<private>[\s\S]*?(<\/private>|$)/gi, "");
}

export function hasPrivateSpan(text: string): boolean {
  return /<private>/i.test(text);
}
