/** The declarations whose kind, name or body takes more than their node's type to tell. */
import type { Node } from "web-tree-sitter";
import type { SymbolKind } from "./symbol.ts";

export interface Declaration {
  kind: SymbolKind | "import";
  /** By default, `readName` the node. */
  name?: string;
  /** Where the signature stops and members are looked for. By default, the child that looks like a body. */
  body?: Node | null;
  /** A sibling that completes the declaration. */
  last?: Node | null;
}

export type Rule = Declaration["kind"] | ((node: Node) => Declaration | undefined);

const field = (node: Node | null | undefined, name: string): Node | null => node?.childForFieldName(name) ?? null;

export function childLike(node: Node | null | undefined, type: RegExp): Node | undefined {
  return node?.namedChildren.find((child): child is Node => type.test(child?.type ?? ""));
}

export function readName(node: Node): string | undefined {
  return (field(node, "name") ?? childLike(node, /identifier$|^name$/))?.text;
}

const unquoted = (text: string): string => text.replace(/^["'`]|["'`]$/g, "");

/** A rule for a declaration whose name is in the child of this type. */
export const namedBy =
  (kind: SymbolKind, type: RegExp): Rule =>
  (node) => ({ kind, name: unquoted(childLike(node, type)?.text ?? "").replace(/\s*:\s.*/s, "") });

/** A rule for a declaration that has no name of its own. */
export const called =
  (kind: SymbolKind, name: string): Rule =>
  (node) => ({ kind, name: readName(node) ?? name });

/** Grammars that use one node type for classes, structs, enums and interfaces leave the keyword to tell. */
export const byKeyword: Rule = (node) => {
  const keyword = node.children.find((child) => /^(struct|enum|interface)$/.test(child?.type ?? ""));
  return { kind: (keyword?.type ?? "class") as SymbolKind, name: readName(node)?.replace(/<.*/s, "") };
};

const JS_FUNCTION = /^(arrow_function|function|function_expression|generator_function)$/;

/** A function, also when it is passed to a wrapper such as `memo` or `useCallback`. */
function jsFunction(value: Node | null | undefined): Node | undefined {
  if (value?.type !== "call_expression") return value && JS_FUNCTION.test(value.type) ? value : undefined;
  const wraps = field(value, "function")?.type === "identifier" || value.text.startsWith("React.");
  return wraps ? jsFunction(field(value, "arguments")?.firstNamedChild) : undefined;
}

/** A name bound to a value. When the value is only data, the binding counts if `data` gives it a kind. */
export const jsBinding =
  (data?: SymbolKind): Rule =>
  (node) => {
    const target = node.namedChildren.find((child) => child?.type !== "decorator" && !child?.type.endsWith("modifier"));
    if (!target || target.type.endsWith("pattern")) return undefined;
    const name = unquoted(target.text).replace(/^(this|(module\.)?exports)\.|\.prototype(?=\.)/g, "");
    let value = field(node, "value") ?? field(node, "right");
    while (value && /^(as|satisfies)_expression$/.test(value.type)) value = value.firstNamedChild;
    const callable = jsFunction(value);
    if (callable) return { kind: "function", name, body: field(callable, "body") };
    if (value?.type === "class") return { kind: "class", name, body: field(value, "body") };
    if (data !== "variable") return data && { kind: data, name, body: value };
    if (value?.text.startsWith("require(")) return { kind: "import", name: value.text };
    return { kind: value?.type === "object" ? "object" : data, name, body: value };
  };

export const jsDefaultExport: Rule = (node) => {
  const value = field(node, "value");
  if (!value || value.type === "identifier") return undefined;
  const callable = jsFunction(value);
  const kind = callable ? "function" : value.type === "class" ? "class" : "object";
  return { kind, name: field(callable, "name")?.text ?? "default", body: field(callable ?? value, "body") ?? value };
};

function testKind(callee: string): SymbolKind | undefined {
  if (/^(RSpec\.)?(describe|context|suite|group)\b/.test(callee)) return "suite";
  return /^(it|test|specify)\b/.test(callee) ? "test" : undefined;
}

const ROUTE_VERB = /^(get|post|put|patch|delete|all)$/;

/** `describe("…", () => {…})`, `it(…)`, and routes such as `app.get("/path", () => {…})`. */
export const jsCall: Rule = (node) => {
  const list = field(node, "arguments");
  const title = list?.firstNamedChild;
  if (!title || !/string$/.test(title.type)) return undefined;
  const callback = list.namedChildren.findLast((argument) => JS_FUNCTION.test(argument?.type ?? ""));
  if (!callback) return undefined;
  const [callee, name, body] = [field(node, "function")?.text ?? "", unquoted(title.text), field(callback, "body")];
  const kind = testKind(callee);
  if (kind) return { kind, name, body };
  const verb = /^\w+\.(\w+)$/.exec(callee)?.[1] ?? "";
  return ROUTE_VERB.test(verb) ? { kind: "function", name: `${verb.toUpperCase()} ${name}`, body } : undefined;
};

/** An assignment whose target matches `name`. */
export const assignment =
  (name: RegExp): Rule =>
  (node) => {
    const target = field(node, "left")?.text ?? "";
    return name.test(target) ? { kind: "variable", name: target, body: field(node, "right") } : undefined;
  };

export const goMethod: Rule = (node) => {
  const receiver = /(\w+)(\[.*\])?\s*\)$/.exec(field(node, "receiver")?.text ?? "")?.[1];
  return { kind: "method", name: `${receiver}.${readName(node)}` };
};

export const goType: Rule = (node) => {
  const type = field(node, "type");
  if (type?.type === "struct_type") return { kind: "struct", body: type.lastChild };
  return type?.type === "interface_type" ? { kind: "interface", body: type.child(1) } : { kind: "type" };
};

export const rustImpl: Rule = (node) => ({ kind: "class", name: field(node, "type")?.text.replace(/<.*/s, "") });

/** C puts the name at the bottom of a chain of pointer, array and function declarators. */
export const cDeclarator =
  (data?: SymbolKind): Rule =>
  (node) => {
    let declarator = field(node, "declarator");
    let callable = false;
    while (declarator?.type.endsWith("declarator")) {
      if (declarator.type === "function_declarator") callable = true;
      if (declarator.type === "parenthesized_declarator") callable = false;
      declarator = field(declarator, "declarator") ?? declarator.firstNamedChild;
    }
    const name = declarator?.text.replace(/<[^<>]*>(?=::)/g, "").replaceAll("::", ".");
    if (!name) return undefined;
    if (callable && data !== "type") return { kind: "function", name };
    // `class EXPORT Name {…}` reads as a function with no parameter list, because the macro is not expanded.
    if (/^(class|struct)_specifier$/.test(field(node, "type")?.type ?? "") && field(node, "body"))
      return { kind: "class", name };
    return data && { kind: data, name, body: field(field(node, "declarator"), "value") };
  };

/** `struct cart` defines a type only when a body follows. */
export const withBody =
  (kind: SymbolKind): Rule =>
  (node) =>
    field(node, "body") ? { kind } : undefined;

export const rubyCall: Rule = (node) => {
  const method = field(node, "method")?.text ?? "";
  const title = field(node, "arguments")?.firstNamedChild?.text;
  if (title && /^require(_relative)?$/.test(method)) return { kind: "import", name: title };
  const [kind, body] = [testKind(method), field(node, "block")];
  if (!title || !body) return undefined;
  if (kind) return { kind, name: unquoted(title), body };
  // Sinatra's routes and Rake's tasks are the only structure that their files have.
  if (field(node, "receiver")) return undefined;
  if (ROUTE_VERB.test(method)) return { kind: "function", name: `${method.toUpperCase()} ${unquoted(title)}`, body };
  const name = /^(task|namespace)$/.test(method) && /\w+([:-]\w+)*/.exec(title)?.[0];
  return name ? { kind: method === "task" ? "function" : "module", name, body } : undefined;
};

/** `test("…") {…}` and `group("…") {…}`, where the block is a second list of arguments. */
export const scalaTest: Rule = (node) => {
  const [head, body] = [node.firstNamedChild, node.lastNamedChild];
  if (head?.type !== "call_expression" || !body || !/^[{:]/.test(body.text)) return undefined;
  const [, callee = "", name] = /^(\w+)\(\s*"((?:[^"\\\n]|\\.)+)"/.exec(head.text) ?? [];
  const kind = testKind(callee);
  return kind && { kind, name, body };
};

const ELIXIR_FORMS: [RegExp, Declaration["kind"]][] = [
  [/^def(module|protocol|impl)$/, "module"],
  [/^def(p|guardp?|delegate|np?)?$/, "function"],
  [/^defmacrop?$/, "macro"],
  [/^(alias|import|require|use)$/, "import"],
];

/** In Elixir every definition is a call. */
export const elixirCall: Rule = (node) => {
  const form = field(node, "target")?.text ?? "";
  const kind = ELIXIR_FORMS.find(([pattern]) => pattern.test(form))?.[1] ?? testKind(form);
  const list = childLike(node, /^arguments$/);
  const head = list?.firstNamedChild?.text;
  if (!kind || !head) return undefined;
  const name = head.startsWith('"') ? unquoted(head) : /^[^\s(]*/.exec(head)?.[0];
  return { kind, name, body: childLike(node, /^do_block$/) ?? childLike(list, /^keywords$/) };
};

export const luaFunction: Rule = (node) => ({
  kind: "function",
  name: readName(node)?.replace(":", "."),
  body: field(node, "body") ?? node.lastChild,
});

/** An assignment or a table field whose value is a function. */
export const luaBinding: Rule = (node) => {
  const value = field(node, "value") ?? childLike(node, /^expression_list$/)?.firstNamedChild;
  if (value?.text.startsWith("require")) return { kind: "import", name: value.text };
  if (value?.type !== "function_definition") return undefined;
  return { kind: "function", name: node.firstNamedChild?.text, body: field(value, "body") ?? value.lastChild };
};

/** Dart's grammar makes a body the next sibling of its signature. */
export const dartFunction: Rule = (node) => {
  const head = /^(method_signature|declaration)$/.test(node.type) ? childLike(node, /signature$/) : node;
  if (!head) return undefined;
  const next = node.nextNamedSibling;
  const body = next?.type === "function_body" ? next : null;
  const name = head.namedChildren.findLast((child) => /^(identifier|binary_operator)$/.test(child?.type ?? ""))?.text;
  return { kind: "function", name: name ?? "operator", body, last: body };
};

export const dartTest: Rule = (node) => {
  const kind = testKind(node.firstNamedChild?.text ?? "");
  const list = kind && node.lastNamedChild?.firstNamedChild?.firstNamedChild;
  const [title, callback] = [childLike(list, /^argument$/), list?.namedChild(1)?.firstNamedChild];
  if (!kind || !title || callback?.type !== "function_expression") return undefined;
  return { kind, name: unquoted(title.text), body: field(callback, "body") };
};

/** In Zig, imports and types are values of constants. */
export const zigConstant: Rule = (node) => {
  const value = node.lastNamedChild;
  if (value?.text.startsWith("@import(")) return { kind: "import", name: value.text };
  const type = /^(struct|enum|union|opaque)_declaration$/.exec(value?.type ?? "")?.[1];
  if (!type) return { kind: "variable" };
  return { kind: type === "enum" ? "enum" : "struct", body: value?.children.find((child) => child?.type === "{") };
};
