/** Each language's own ways to declare something, beyond the node types that `languages.ts` lists for all. */
import type { Node } from "web-tree-sitter";
import type { SymbolKind } from "./symbol.ts";

export type Kind = SymbolKind | "import";

export interface Declaration {
  kind: Kind;
  /** By default, what `readName` gives. */
  name?: string;
  /** Where the signature stops and members are looked for. By default, the child that looks like a body. */
  body?: Node | null;
  /** A sibling that completes the declaration. */
  last?: Node | null;
}

/** For each type of node, the kind that it declares, or a function that reads it. */
export type Rules = Record<string, Kind | ((node: Node) => Declaration | undefined)>;

const field = (node: Node | null | undefined, name: string): Node | null => node?.childForFieldName(name) ?? null;
const unquote = (text = ""): string => text.replace(/^["'`]|["'`]$/g, "");
const dropTypeArguments = (name?: string): string | undefined => name?.replace(/<.*/s, "");

export function findChild(node: Node | null | undefined, type: RegExp): Node | undefined {
  return node?.namedChildren.find((child): child is Node => type.test(child?.type ?? ""));
}

export function readName(node: Node): string | undefined {
  return (field(node, "name") ?? findChild(node, /identifier$|^name$/))?.text;
}

/** The name in the child of this type, without quotes or a type annotation. */
function readNameIn(node: Node, type: RegExp): string {
  return unquote(findChild(node, type)?.text).replace(/\s*:\s.*/s, "");
}

/** Kotlin and Swift have one node type for classes, structs, enums and interfaces, so the keyword tells them apart. */
function readByKeyword(node: Node): Declaration {
  const keyword = node.children.find((child) => /^(struct|enum|interface)$/.test(child?.type ?? ""));
  return { kind: (keyword?.type ?? "class") as SymbolKind, name: dropTypeArguments(readName(node)) };
}

function readAssignment(node: Node, wantedName: RegExp): Declaration | undefined {
  const name = field(node, "left")?.text ?? "";
  return wantedName.test(name) ? { kind: "variable", name, body: field(node, "right") } : undefined;
}

function findTestKind(callee: string): SymbolKind | undefined {
  if (/^(RSpec\.)?(describe|context|suite|group)\b/.test(callee)) return "suite";
  return /^(it|test|specify)\b/.test(callee) ? "test" : undefined;
}

/** A web route, such as `get "/cart"`, is listed as the function `GET /cart`. */
function readRoute(verb: string, path: string, body: Node | null): Declaration | undefined {
  const isVerb = /^(get|post|put|patch|delete|all)$/.test(verb);
  return isVerb ? { kind: "function", name: `${verb.toUpperCase()} ${unquote(path)}`, body } : undefined;
}

const JS_FUNCTION = /^(arrow_function|function|function_expression|generator_function)$/;

/** A function, also when it is passed to a wrapper such as `memo` or `useCallback`. */
function findJsFunction(value: Node | null | undefined): Node | undefined {
  if (value?.type !== "call_expression") return value && JS_FUNCTION.test(value.type) ? value : undefined;
  const wraps = field(value, "function")?.type === "identifier" || value.text.startsWith("React.");
  return wraps ? findJsFunction(field(value, "arguments")?.firstNamedChild) : undefined;
}

/** A name that is bound to a function or a class. A variable also counts when its value is only data. */
function readJsBinding(node: Node): Declaration | undefined {
  const target = findChild(node, /^(?!decorator$|.*modifier$)/);
  if (!target || target.type.endsWith("pattern")) return undefined;
  const name = unquote(target.text).replace(/^(this|(module\.)?exports)\.|\.prototype(?=\.)/g, "");
  let value = field(node, "value") ?? field(node, "right");
  while (value && /^(as|satisfies)_expression$/.test(value.type)) value = value.firstNamedChild;
  const callable = findJsFunction(value);
  if (callable) return { kind: "function", name, body: field(callable, "body") };
  if (value?.type === "class") return { kind: "class", name, body: field(value, "body") };
  if (node.type !== "variable_declarator") return undefined;
  if (value?.text.startsWith("require(")) return { kind: "import", name: value.text };
  return { kind: value?.type === "object" ? "object" : "variable", name, body: value };
}

/** TypeScript too. */
export const JAVASCRIPT: Rules = {
  function_signature: "function",
  type_alias_declaration: (node) => ({ kind: "type", body: field(node, "value") }),
  variable_declarator: readJsBinding,
  field_definition: readJsBinding,
  public_field_definition: readJsBinding,
  assignment_expression: readJsBinding,
  pair: readJsBinding,
  // `export default …`
  export_statement(node) {
    const value = field(node, "value");
    if (!value || value.type === "identifier") return undefined;
    const callable = findJsFunction(value);
    const [name, body] = [field(callable, "name")?.text ?? "default", field(callable ?? value, "body") ?? value];
    if (callable) return { kind: "function", name, body };
    return { kind: value.type === "class" ? "class" : "object", name, body };
  },
  // `describe("…", () => {…})`, `it(…)` and `app.get("/path", () => {…})`
  call_expression(node) {
    const list = field(node, "arguments");
    const title = list?.firstNamedChild;
    if (!title?.type.endsWith("string")) return undefined;
    const callback = list?.namedChildren.findLast((argument) => JS_FUNCTION.test(argument?.type ?? ""));
    if (!callback) return undefined;
    const [callee, body] = [field(node, "function")?.text ?? "", field(callback, "body")];
    const kind = findTestKind(callee);
    if (kind) return { kind, name: unquote(title.text), body };
    return readRoute(/^\w+\.(\w+)$/.exec(callee)?.[1] ?? "", title.text, body);
  },
};

export const PYTHON: Rules = { assignment: (node) => readAssignment(node, /^\w+$/) };

export const GO: Rules = {
  // This node only groups the `import_spec` nodes, which are the imports.
  import_declaration: () => undefined,
  method_declaration(node) {
    const receiver = /(\w+)(\[.*\])?\s*\)$/.exec(field(node, "receiver")?.text ?? "")?.[1];
    return { kind: "method", name: `${receiver}.${readName(node)}` };
  },
  type_spec(node) {
    const type = field(node, "type");
    if (type?.type === "struct_type") return { kind: "struct", body: type.lastChild };
    return type?.type === "interface_type" ? { kind: "interface", body: type.child(1) } : { kind: "type" };
  },
};

export const RUST: Rules = {
  use_declaration: "import",
  impl_item: (node) => ({ kind: "class", name: dropTypeArguments(field(node, "type")?.text) }),
  macro_definition: (node) => ({ kind: "macro", body: node.child(2) }),
};

export const KOTLIN: Rules = {
  class_declaration: readByKeyword,
  companion_object: (node) => ({ kind: "object", name: readName(node) ?? "Companion" }),
  secondary_constructor: () => ({ kind: "function", name: "constructor" }),
  property_declaration: (node) => ({ kind: "variable", name: readNameIn(node, /^variable_declaration$/) }),
};

export const SWIFT: Rules = {
  class_declaration: readByKeyword,
  init_declaration: (node) => ({ kind: "function", name: readName(node) ?? "init" }),
  deinit_declaration: () => ({ kind: "function", name: "deinit" }),
  subscript_declaration: () => ({ kind: "function", name: "subscript" }),
  property_declaration: (node) => ({ kind: field(node, "computed_value") ? "property" : "variable" }),
};

/** C nests the name in pointer, array and function declarators. Anything but a function or class is given `kind`. */
function readDeclarator(node: Node, kind?: SymbolKind): Declaration | undefined {
  let declarator = field(node, "declarator");
  let callable = false;
  while (declarator?.type.endsWith("declarator")) {
    if (declarator.type === "function_declarator") callable = true;
    if (declarator.type === "parenthesized_declarator") callable = false;
    declarator = field(declarator, "declarator") ?? declarator.firstNamedChild;
  }
  const name = declarator?.text.replace(/<[^<>]*>(?=::)/g, "").replaceAll("::", ".");
  if (!name) return undefined;
  if (callable && kind !== "type") return { kind: "function", name };
  // `class EXPORT Name {…}` parses as a function with no parameter list, because the macro is not expanded.
  const isClass = /^(class|struct)_specifier$/.test(field(node, "type")?.type ?? "") && field(node, "body");
  if (isClass) return { kind: "class", name };
  return kind && { kind, name, body: field(field(node, "declarator"), "value") };
}

/** C++ too. `struct cart` defines a type only when a body follows. */
export const C: Rules = {
  namespace_definition: "module",
  function_definition: (node) => readDeclarator(node, "function"),
  declaration: (node) => readDeclarator(node, "variable"),
  type_definition: (node) => readDeclarator(node, "type"),
  field_declaration: readDeclarator,
  class_specifier: (node) => (field(node, "body") ? { kind: "class" } : undefined),
  struct_specifier: (node) => (field(node, "body") ? { kind: "struct" } : undefined),
  union_specifier: (node) => (field(node, "body") ? { kind: "struct" } : undefined),
  enum_specifier: (node) => (field(node, "body") ? { kind: "enum" } : undefined),
};

export const C_SHARP: Rules = {
  using_directive: "import",
  struct_declaration: "struct",
  property_declaration: "property",
  indexer_declaration: () => ({ kind: "property", name: "this[]" }),
  operator_declaration: () => ({ kind: "function", name: "operator" }),
};

export const RUBY: Rules = {
  class: "class",
  assignment: (node) => readAssignment(node, /^[A-Z]\w*$/),
  call(node) {
    const method = field(node, "method")?.text ?? "";
    const title = field(node, "arguments")?.firstNamedChild?.text;
    if (title && /^require(_relative)?$/.test(method)) return { kind: "import", name: title };
    const [kind, body] = [findTestKind(method), field(node, "block")];
    if (!title || !body) return undefined;
    if (kind) return { kind, name: unquote(title), body };
    // Sinatra's routes and Rake's tasks are the only structure that their files have.
    if (field(node, "receiver")) return undefined;
    const name = /^(task|namespace)$/.test(method) && /\w+([:-]\w+)*/.exec(title)?.[0];
    return name ? { kind: method === "task" ? "function" : "module", name, body } : readRoute(method, title, body);
  },
};

export const SCALA: Rules = {
  // `test("…") {…}` and `group("…") {…}`, where the block is a second list of arguments.
  call_expression(node) {
    const [head, body] = [node.firstNamedChild, node.lastNamedChild];
    if (head?.type !== "call_expression" || !body || !/^[{:]/.test(body.text)) return undefined;
    const [, callee = "", name] = /^(\w+)\(\s*"((?:[^"\\\n]|\\.)+)"/.exec(head.text) ?? [];
    const kind = findTestKind(callee);
    return kind && { kind, name, body };
  },
};

const ELIXIR_FORMS: [RegExp, Kind][] = [
  [/^def(module|protocol|impl)$/, "module"],
  [/^def(p|guardp?|delegate|np?)?$/, "function"],
  [/^defmacrop?$/, "macro"],
  [/^(alias|import|require|use)$/, "import"],
];

/** In Elixir every definition is a call. */
export const ELIXIR: Rules = {
  call(node) {
    const form = field(node, "target")?.text ?? "";
    const kind = ELIXIR_FORMS.find(([pattern]) => pattern.test(form))?.[1] ?? findTestKind(form);
    const list = findChild(node, /^arguments$/);
    const head = list?.firstNamedChild?.text;
    if (!kind || !head) return undefined;
    const name = head.startsWith('"') ? unquote(head) : /^[^\s(]*/.exec(head)?.[0];
    return { kind, name, body: findChild(node, /^do_block$/) ?? findChild(list, /^keywords$/) };
  },
};

function readLuaFunction(node: Node, name = readName(node)?.replace(":", ".")): Declaration {
  return { kind: "function", name, body: field(node, "body") ?? node.lastChild };
}

/** An assignment or a table field whose value is a function. */
function readLuaBinding(node: Node): Declaration | undefined {
  const value = field(node, "value") ?? findChild(node, /^expression_list$/)?.firstNamedChild;
  if (value?.text.startsWith("require")) return { kind: "import", name: value.text };
  return value?.type === "function_definition" ? readLuaFunction(value, node.firstNamedChild?.text) : undefined;
}

export const LUA: Rules = {
  function_definition_statement: readLuaFunction,
  local_function_definition_statement: readLuaFunction,
  local_variable_declaration: readLuaBinding,
  variable_assignment: readLuaBinding,
  field: readLuaBinding,
};

/** Dart's grammar makes a body the next sibling of its signature. */
function readDartFunction(node: Node): Declaration | undefined {
  const head = /^(method_signature|declaration)$/.test(node.type) ? findChild(node, /signature$/) : node;
  if (!head) return undefined;
  const body = node.nextNamedSibling?.type === "function_body" ? node.nextNamedSibling : null;
  const name = head.namedChildren.findLast((child) => /^(identifier|binary_operator)$/.test(child?.type ?? ""))?.text;
  return { kind: "function", name: name ?? "operator", body, last: body };
}

export const DART: Rules = {
  extension_declaration: (node) => ({ kind: "class", name: readName(node) ?? "extension" }),
  function_signature: readDartFunction,
  getter_signature: readDartFunction,
  setter_signature: readDartFunction,
  method_signature: readDartFunction,
  declaration: readDartFunction,
  // `test("…", () {…})` and `group("…", () {…})`
  expression_statement(node) {
    const kind = findTestKind(node.firstNamedChild?.text ?? "");
    const list = kind && node.lastNamedChild?.firstNamedChild?.firstNamedChild;
    const [title, callback] = [findChild(list, /^argument$/), list?.namedChild(1)?.firstNamedChild];
    if (!kind || !title || callback?.type !== "function_expression") return undefined;
    return { kind, name: unquote(title.text), body: field(callback, "body") };
  },
};

export const ZIG: Rules = {
  test_declaration: (node) => ({ kind: "test", name: readNameIn(node, /^(string|identifier)$/) }),
  // Imports and types are values of constants.
  variable_declaration(node) {
    const value = node.lastNamedChild;
    if (value?.text.startsWith("@import(")) return { kind: "import", name: value.text };
    const type = /^(struct|enum|union|opaque)_declaration$/.exec(value?.type ?? "")?.[1];
    if (!type) return { kind: "variable" };
    return { kind: type === "enum" ? "enum" : "struct", body: value?.children.find((child) => child?.type === "{") };
  },
};
