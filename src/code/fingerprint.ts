/** Fingerprints of symbols, and how one compares with a file as it is now. */
import type { Node } from "web-tree-sitter";
import { MemError } from "../core/errors.ts";
import type { Freshness } from "../core/memory.ts";
import { REDACTED } from "../privacy/scrub/spans.ts";
import { findLanguage } from "./languages.ts";
import { type Fingerprint, hashText, judgeByText, makeProbe, matchesProbe, stripLayout } from "./probe.ts";
import { parse } from "./structure.ts";
import { COMMENT_LINE, type CodeSymbol, isContainer } from "./symbol.ts";

/** Nodes that formatters add and remove. */
const FORMATTING_NODE =
  /^(parenthesized_\w+|formal_parameters|required_parameter|arguments|argument_list|empty_statement|union_type|tuple|tuple_pattern|expression_list|pattern_list|jsx_text|line_continuation|escape_sequence|string_\w+|\w*comment)$/;
const STRING_NODES = [
  ...["string", "template_string", "encapsed_string", "heredoc_body", "sigil", "text_block", "multiline_string"],
  ...["", "raw_", "interpreted_", "verbatim_", "line_", "multi_line_"].map((form) => `${form}string_literal`),
];

/** The characters of a string that `stripLayout` drops, without indentation and interpolated code. */
function listSeparators(literal: Node | null): string {
  const text = literal?.text.replace(/\s*\n\s*/g, "").replace(/\$\{[^}]*\}/g, "");
  return text?.replace(/[^\s(),;|]+/g, ".") ?? "";
}

/** Hashes what `stripLayout` loses: the tree, which tells `(a + b) * c` from `a + b * c`, and spacing in strings. */
function hashSyntax(nodes: Node[]): string | undefined {
  if (nodes.some((node) => node.hasError)) return undefined;
  const closers: string[] = [];
  const tree = nodes
    .map(String)
    .join("")
    .replace(/(?:\w+: )?\((\w+)|\)| /g, (token, type?: string) => {
      if (!type) return token === ")" ? (closers.pop() ?? "") : "";
      closers.push(FORMATTING_NODE.test(type) ? "" : ")");
      return closers.at(-1) ? `(${type}` : "";
    });
  const spacing = nodes.flatMap((node) => node.descendantsOfType(STRING_NODES)).map(listSeparators);
  return hashText(`${tree}${spacing.join("\n")}`);
}

type Fingerprinted = CodeSymbol & { print: Fingerprint };

/** The text between a container's members, without the comments that belong to them. */
function readOwnText(text: string, symbol: CodeSymbol, members: CodeSymbol[]): string {
  const starts = [symbol.start, ...members.map(({ end }) => end)];
  const own = starts.map((start, i) => text.slice(start, members[i]?.start ?? symbol.end)).join("\n");
  const isCode = (line: string): boolean => symbol.kind === "section" || !COMMENT_LINE.test(line);
  return own.split("\n").filter(isCode).join("\n");
}

function fingerprintSymbol(text: string, symbol: CodeSymbol, members: CodeSymbol[] = []): Fingerprinted {
  const whole = members.length === 0 || !isContainer(symbol.kind);
  const code = stripLayout(whole ? text.slice(symbol.start, symbol.end) : readOwnText(text, symbol, members));
  const probe = (part: string): string | null => (part && !part.includes(REDACTED) ? makeProbe(part) : null);
  // A name such as Go's `Cart.Add` is not in the source in one piece.
  const names = [stripLayout(symbol.name), /\w*$/.exec(symbol.name)?.[0] ?? ""].map(probe);
  const name = names.find((part) => part && matchesProbe(code, part)) ?? null;
  const [shape, body] = whole ? [symbol.shape ?? null, probe(code)] : [null, null];
  return { ...symbol, print: { symbol: hashText(symbol.path), digest: hashText(code), shape, name, body } };
}

/** When `unsure`, a symbol that is not listed may still be in the file. */
type Fingerprints = { symbols: Fingerprinted[]; unsure: boolean };

/** The symbols of a scrubbed text. There are none without a grammar, or when the parser gives up. */
export async function fingerprintSymbols(path: string, text: string): Promise<Fingerprints> {
  const language = findLanguage(path);
  if (!language) return { symbols: [], unsure: true };
  try {
    const { symbols, damaged } = await parse(text, language, undefined, hashSyntax);
    const members = new Map<CodeSymbol | undefined, CodeSymbol[]>();
    const latestAtDepth: CodeSymbol[] = [];
    for (const symbol of symbols) {
      latestAtDepth[symbol.depth] = symbol;
      members.getOrInsert(latestAtDepth[symbol.depth - 1], []).push(symbol);
    }
    return { symbols: symbols.map((symbol) => fingerprintSymbol(text, symbol, members.get(symbol))), unsure: damaged };
  } catch (error) {
    if (error instanceof MemError) return { symbols: [], unsure: true };
    throw error;
  }
}

/** For a file that has no symbols to cite. */
export function fingerprintFile(text: string): Fingerprint {
  return { symbol: null, digest: hashText(stripLayout(text)), shape: null, name: null, body: null };
}

/** Judges fingerprints against one scrubbed text, which is parsed at most once. Null means that we cannot tell. */
export function makeJudge(path: string, text: string): (cited: Fingerprint) => Promise<Freshness | null> {
  const stripped = stripLayout(text);
  const digest = hashText(stripped);
  let parsed: Promise<Fingerprints> | undefined;
  return async (cited) => {
    if (!cited.symbol) return cited.digest === digest ? "current" : "changed";
    parsed ??= fingerprintSymbols(path, text);
    const { symbols, unsure } = await parsed;
    const isSame = ({ print }: Fingerprinted): boolean =>
      print.digest === cited.digest && (!print.shape || !cited.shape || print.shape === cited.shape);
    const namesakes = symbols.filter(({ print }) => print.symbol === cited.symbol);
    // If no symbol has the cited path, it may have moved to another parent, so all are compared.
    if ((namesakes.length > 0 ? namesakes : symbols).some(isSame)) return "current";
    if (!unsure) return namesakes.length > 0 ? "changed" : "gone";
    // A syntax error nearby can cut a symbol short or hide it, so only its text is trusted.
    return judgeByText(cited, stripped) ?? (namesakes.some(({ shape }) => shape) ? "changed" : null);
  };
}
