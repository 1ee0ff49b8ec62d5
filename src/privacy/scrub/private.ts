/** `<private>` spans. An unpaired tag, as in cut output, hides all the text that its span could have covered. */

interface Tag {
  start: number;
  end: number;
  closes: boolean;
  /** The tag may be only a mention or a type's name. It opens a span only if a closing tag would be left unpaired. */
  doubtful: boolean;
}

function findTags(text: string): Tag[] {
  if (!/[<c][\s\\/]{0,42}private/i.test(text)) return [];
  const pattern = /(?:<|\\u003c)\s{0,20}(\\?\/)?\s{0,20}private(\s[^<>]{0,500}?)?(?:>|\\u003e)/gi;
  return [...text.matchAll(pattern)].flatMap(({ 0: tag, 1: slash, 2: attributes = "", index: start }) => {
    const [end, before] = [start + tag.length, text[start - 1] ?? " "];
    const quoted = "`\"'".includes(before) && text[end] === before;
    if (attributes.endsWith("/") || (slash && quoted)) return [];
    // As in `PKey<Private>`, `ssh -i <private key>` and "the <private> tag".
    const typeArgument = tag.includes("Private") && /\w$|::/.test(text.slice(Math.max(0, start - 2), start));
    const placeholder = attributes.trim() !== "" && !attributes.includes("=");
    const named = /^ tags?\b/.test(text.slice(end, end + 6));
    return { start, end, closes: !!slash, doubtful: !slash && (quoted || typeArgument || placeholder || named) };
  });
}

export function hasPrivateSpan(text: string): boolean {
  return findTags(text).some((tag) => !tag.doubtful);
}

/** `replace` gives what stands in place of each hidden part. */
export function withoutPrivateSpans(text: string, replace: (hidden: string) => string = () => ""): string {
  const tags = findTags(text);
  let unpaired = tags.filter((tag) => tag.closes).length - tags.filter((tag) => !tag.closes && !tag.doubtful).length;
  let [kept, from, depth] = ["", 0, 0];
  for (const { start, end, closes, doubtful } of tags) {
    if (doubtful && unpaired-- <= 0) continue;
    const hiddenFrom = !closes && depth === 0 ? start : from;
    kept += text.slice(from, hiddenFrom) + replace(text.slice(hiddenFrom, end));
    depth = closes ? Math.max(0, depth - 1) : depth + 1;
    from = end;
  }
  return kept + (depth === 0 ? text.slice(from) : replace(text.slice(from)));
}
