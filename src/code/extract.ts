/** Finds the symbols in a syntax tree, by the rules of its language. */
import type { Node } from "web-tree-sitter";
import { oneLine } from "../core/text.ts";
import { collectRules, type Language } from "./languages.ts";
import { type Declaration, findChild, readName } from "./rules.ts";
import { type CodeSymbol, isContainer, type Structure, type SymbolKind } from "./symbol.ts";

/** How many levels of nodes below a symbol are searched for children. Fewer in bodies, which are most of a tree. */
const CONTAINER_SEARCH_DEPTH = 12;
const BODY_SEARCH_DEPTH = 4;
const MAX_DEPTH = 16;

/** A node that holds one declaration along with its keywords, decorators or semicolon. */
const WRAPPER =
  /^(export_statement|ambient_declaration|lexical_declaration|variable_declaration|expression_statement|decorated_definition|template_declaration|type_declaration)$/;
/** Nodes that hold no declarations. */
const NO_DECLARATIONS = /_type$|signature$|parameters$|identifier$|string|^(number|integer)/;
const ANNOTATION = /^(decorator|attribute_item|annotation|marker_annotation)$/;
const BODY = /body$|^block$|declaration_list$|^accessor_list$|^computed_property$|^preproc_arg$/;
const LEADING_ANNOTATIONS =
  /^(\s*(@(?!interface\b)[\w.:]+(\((?:[^()]|\([^()]*\))*\))?|#?\[(?:[^[\]]|\[[^[\]]*\])*\]))+\s/;
const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|\/\*.*?\*\/|(?<=\s)(?:\/\/|# |--+ )[^\n]*/gs;
const MAX_HEAD_CHARS = 4000;

/** A class's fields are left out, and so are a function's variables, objects, imports and macros. */
function isWorthListing(kind: Declaration["kind"], parent: CodeSymbol | undefined): boolean {
  if (!parent || parent.kind === "module") return true;
  const inFunction = !isContainer(parent.kind) || parent.kind === "suite";
  return kind !== "variable" && !(inFunction && /^(object|import|macro)$/.test(kind));
}

/** A declaration up to its body, on one line, without annotations, comments, a value or what opens the body. */
function writeSignature(head: string, kind: SymbolKind, name: string): string {
  const whole = head.length > MAX_HEAD_CHARS ? name : head;
  const code = oneLine(whole.replace(LEADING_ANNOTATIONS, "").replace(STRING_OR_COMMENT, "$1"));
  const signature = (kind === "variable" ? code.replace(/ ?=.*/, "") : code)
    .replace(/\{.*\}(?= \w+;$)/, "{…}")
    .replace(/(\(|\w<) |,? (\))/g, "$1$2")
    .replace(/(?<=["'`]), (async )?(function ?)?\(\)( =>)?$/, ")")
    .replace(/ ?([{=:;,\\]|\bdo)$/, "");
  return signature === name ? `${kind} ${name}` : signature;
}

function parseImport(text: string): string {
  const quoted = /["'<]([^"'>]+)["'>]/.exec(text)?.[1];
  return quoted ?? /^(?:(?:pub\S*|import|from|use|using|static|global)\s+)*([\w.:\\]*\w)/.exec(text)?.[1] ?? "";
}

/** Makes a symbol's `shape` from its nodes, which are freed after parsing. */
export type HashShape = (nodes: Node[]) => string | undefined;

export function extractSymbols(root: Node, text: string, language: Language, hashShape?: HashShape): Structure {
  const rules = collectRules(language);
  const symbols: CodeSymbol[] = [];
  const imports = new Set<string>();

  /** `outer` is the node with its keywords, and `first` its first annotation. Returns false if it has no name. */
  function add(node: Node, found: Declaration, first: Node, outer: Node, parent?: CodeSymbol): boolean {
    if (found.kind === "import") return Boolean(imports.add(parseImport(found.name ?? node.text)));
    const name = oneLine(found.name ?? readName(node) ?? "");
    if (!name) return false;
    const isMember = parent && isContainer(parent.kind) && !/^(module|suite)$/.test(parent.kind);
    const kind = found.kind === "function" && isMember ? "method" : found.kind;
    const body = found.body ?? node.childForFieldName("body") ?? findChild(node, BODY);
    const last = found.last ?? outer;
    const end = last.endPosition;
    const symbol: CodeSymbol = {
      kind,
      name,
      path: parent ? `${parent.path}.${name}` : name,
      signature: writeSignature(text.slice(outer.startIndex, body?.startIndex ?? outer.endIndex), kind, name),
      depth: parent ? parent.depth + 1 : 0,
      line: first.startPosition.row + 1,
      endLine: end.row + (end.column === 0 ? 0 : 1),
      start: first.startIndex,
      end: last.endIndex,
      shape: hashShape?.(found.last ? [node, found.last] : [node]),
    };
    symbols.push(symbol);
    if (body && symbol.depth < MAX_DEPTH && !/^(variable|type|macro|test)$/.test(kind)) {
      // When `body` is only an opening brace, the members are its siblings.
      const holder = body.isNamed ? body : body.parent;
      if (holder) walk(holder, symbol, isContainer(kind) ? CONTAINER_SEARCH_DEPTH : BODY_SEARCH_DEPTH);
    }
    return true;
  }

  /** Searches `reach` levels down. A `wrapper`'s only declaration spans all of it, from the annotation `lead` on. */
  function walk(node: Node, parent: CodeSymbol | undefined, reach: number, wrapper?: Node, lead?: Node): void {
    const inBody = parent && !isContainer(parent.kind);
    if (inBody && !language.nested?.test(text.slice(node.startIndex, node.endIndex)) && !node.hasError) return;
    const children = node.namedChildren.filter((child) => child !== null);
    const declarations = wrapper ? children.filter(({ type }) => rules.has(type)).length : 0;
    let annotation: Node | undefined;
    let takenUntil = 0;
    for (const child of children) {
      const type = child.type;
      if (ANNOTATION.test(type)) annotation ??= child;
      if (ANNOTATION.test(type) || type.endsWith("comment") || child.startIndex < takenUntil) continue;
      const outer = wrapper && declarations <= 1 ? wrapper : child;
      const first = outer === child ? (annotation ?? child) : (lead ?? outer);
      annotation = undefined;
      const rule = rules.get(type);
      const found = typeof rule === "string" ? { kind: rule } : rule?.(child);
      if (found && !isWorthListing(found.kind, parent)) continue;
      if (found && add(child, found, first, outer, parent)) takenUntil = found.last?.endIndex ?? 0;
      else if (WRAPPER.test(type)) walk(child, parent, reach - 1, outer, first);
      else if (reach > 1 && !NO_DECLARATIONS.test(type)) walk(child, parent, reach - 1);
    }
  }

  walk(root, undefined, CONTAINER_SEARCH_DEPTH);
  return { symbols, imports: [...imports].filter(Boolean), damaged: root.hasError };
}
