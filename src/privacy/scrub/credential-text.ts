/** The lines of a credential file inside other text: grep's output, a diff, or a command that writes the file. */
import { isCredentialFile } from "./credential-paths.ts";
import { captured, lineBefore, type Span, splitLines, within } from "./spans.ts";

/** Whether the path at `index` stands where content may follow: first on a line, in a diff's header, or written to. */
export function introducesContent(text: string, index: number): boolean {
  const line = lineBefore(text, index);
  const space = line.lastIndexOf(" ");
  if (space < 0 || line.includes(">", space)) return true;
  const lead = line.slice(Math.max(0, space - 5), space);
  return (
    "+-:".includes(line[space - 1] ?? " ") ||
    (lead.endsWith(">") && !lead.endsWith("=>")) ||
    line.includes("tee ") ||
    line.startsWith("diff ")
  );
}

/** The value in `name=value` or `name: value`, or else the whole line. */
function findContent(line: string): Span[] {
  const name =
    /^\s*(?:(?:#\s*)?(?:export )?["']?[\w./:@-]{1,200}?["']?[ \t]*(?:=(?![=\s]*$)|: |:$)[ \t]*|(#.*|\[[\w .-]*\]$|[A-Z_]{1,40}=$|[{}[\],]*$))?/;
  const lead = name.exec(line);
  return lead?.[1] === undefined ? [[lead?.[0].length ?? 0, line.length]] : [];
}

function findGrepped(line: string): Span[] {
  const prefix = /^([^\s:]{1,300}?)(?::\d+:|-\d+-|:(?![\s\d]))/.exec(line);
  if (!prefix || !isCredentialFile(prefix[1] as string)) return [];
  return within(line, [[prefix[0].length, line.length]], findContent);
}

function writesCredentials(line: string): boolean {
  const targets = /(?:>|\btee(?: -a)? ) ?["']?([^\s"'<>;&|]+)/dg;
  return captured(line, targets, isCredentialFile).length > 0;
}

function findEchoed(line: string): Span[] {
  const call = /\b(?:echo|printf) (?:-\w+ )?(?!\\")((?:"[^"]{0,4000}"|'[^']{0,4000}'|[^;&"']){1,4000})/dg;
  const calls = captured(line, call, writesCredentials);
  const parts = /"([^"]*)"|'([^']*)'|[>|].*|([^\s"'>|][^"'>|]*[^\s"'>|])/dg;
  const args = within(line, calls, (one) => captured(one, parts, (part) => !/^[>|]/.test(part)));
  const lines = args.flatMap((arg) => splitLines(line, arg));
  return within(line, lines, findContent);
}

export function findCredentialText(text: string): Span[] {
  const found: Span[][] = [];
  let inDiff = false;
  let closer: string | undefined;
  let echo: Span | undefined;
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const span: Span = [index, index + line.length];
    const header = /^(?:diff --git \S+|\+\+\+|---|\*\*\* (?:Add|Update|Delete) File:) "?([^\t"]+)/.exec(line)?.[1];
    if (closer !== undefined) {
      if (line.trim() === closer) closer = undefined;
      else found.push(within(text, [span], findContent));
    } else if (header) {
      if (header !== "/dev/null") inDiff = isCredentialFile(header);
    } else if (inDiff && "+- ".includes(line[0] as string)) {
      found.push(within(text, [[index + 1, span[1]]], findContent));
    } else {
      inDiff &&= /^(?:@@|index |new |old |deleted |similarity |rename |\\)/.test(line);
      // The hunk's heading repeats a line of the file.
      const heading = inDiff ? within(text, [span], (part) => captured(part, /^@@[^@]*@@ (.+)/dg)) : [];
      found.push(within(text, heading, findContent));
      found.push(within(text, [span], findGrepped));
      if (/\b(?:echo|printf) /.test(line)) echo = span;
      if (!writesCredentials(line)) continue;
      closer = /<<-? ?["']?(\w+)/.exec(line)?.[1];
      // A quoted argument may have begun some lines up.
      if (echo) found.push(within(text, [[echo[0], span[1]]], findEchoed));
      echo = undefined;
    }
  }
  return found.flat();
}
