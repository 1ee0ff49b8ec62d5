/** `<private>` spans. A missing half of a pair, as in output that was cut, makes the span reach as far as it could. */

interface Tag {
  start: number;
  end: number;
  closes: boolean;
}

function tagsOf(text: string): Tag[] {
  if (!/[<c][\s\\/]{0,42}private/i.test(text)) return [];
  const pattern = /(?:<|\\u003c)\s{0,20}(\\?\/)?\s{0,20}private(\s[^<>]{0,500}?)?(?:>|\\u003e)/gi;
  const matches = [...text.matchAll(pattern)];
  const closed = matches.some((match) => match[1]);
  return matches.flatMap(({ 0: tag, 1: slash, 2: attributes = "", index }) => {
    // With no closer in sight, `ssh -i <private key>` is a placeholder.
    const placeholder = !closed && attributes.trim() !== "" && !attributes.includes("=");
    return placeholder || attributes.endsWith("/") ? [] : { start: index, end: index + tag.length, closes: !!slash };
  });
}

export function hasPrivateSpan(text: string): boolean {
  return tagsOf(text).length > 0;
}

export function withoutPrivateSpans(text: string): string {
  let kept = "";
  let from = 0;
  let depth = 0;
  for (const { start, end, closes } of tagsOf(text)) {
    if (!closes && depth === 0) kept += text.slice(from, start);
    depth = closes ? Math.max(0, depth - 1) : depth + 1;
    from = end;
  }
  return depth === 0 ? kept + text.slice(from) : kept;
}
