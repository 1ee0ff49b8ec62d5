/**
 * Removes text that a host wrapped in tags. This runs before the scrubber, so any `<private>` tags in the removed text
 * are kept: without them the private text that follows would be stored.
 */

const PRIVATE_TAG = /<\s*(?:\/\s*)?private(?=[\s>])[^<>]*>/gi;

/** The `<private>` tags in a text that is being removed, to put in its place. */
export function keepPrivateTags(removed: string): string {
  return removed.match(PRIVATE_TAG)?.join("") ?? "";
}

/** Whether there is nothing here but white space and `<private>` tags. */
export function isBlank(text: string): boolean {
  return !/\S/.test(text.replace(PRIVATE_TAG, ""));
}

/** Matches the opening and closing tags with these names, which are separated by `|`. */
export function regexForTags(names: string): RegExp {
  return new RegExp(`<(/?)(${names})(?:\\s[^<>]{0,500})?>`, "g");
}

/** The text without its closed blocks of these tags, in linear time. A tag that is only mentioned stays. */
export function withoutBlocks(text: string, tags: RegExp): string {
  const opened = new Map<string, { at: number; startsLine: boolean }>();
  const blocks: { start: number; end: number }[] = [];
  for (const { 0: tag, 1: closes, 2: name = "", index } of text.matchAll(tags)) {
    const open = opened.get(name);
    if (!closes) {
      // An opening tag in the middle of a line may be only a mention, so a later opening tag replaces it.
      const before = text[index - 1] ?? "\n";
      if (!open?.startsLine && before !== "`") opened.set(name, { at: index, startsLine: "\n>".includes(before) });
    } else if (open) {
      while ((blocks.at(-1)?.start ?? -1) > open.at) blocks.pop();
      blocks.push({ start: open.at, end: index + tag.length });
      for (const [other, { at }] of opened) if (at >= open.at) opened.delete(other);
    }
  }
  const kept = blocks.map(
    ({ start, end }, i) => text.slice(blocks[i - 1]?.end ?? 0, start) + keepPrivateTags(text.slice(start, end)),
  );
  return kept.join("") + text.slice(blocks.at(-1)?.end ?? 0);
}

/** What the first `<name>` and the last `</name>` enclose. */
export function textInTag(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`);
  const end = text.lastIndexOf(`</${name}>`);
  return start >= 0 && end > start ? text.slice(start + name.length + 2, end) : undefined;
}

/** The text from an offset on, after any `<private>` tags that came before it. */
export function textFrom(text: string, offset: number): string {
  return keepPrivateTags(text.slice(0, offset)) + text.slice(offset);
}
