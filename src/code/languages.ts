import { basename, extname } from "node:path";
import * as rules from "./rules.ts";

export interface Language {
  name: string;
  extensions: string[];
  /** The WebAssembly file in a package, embedded at build time. Markdown has none, and is read line by line. */
  grammar?: string;
  /** A function's body is searched for more symbols only where it matches this. */
  nested?: RegExp;
  rules?: rules.Rules;
}

/** Node types that declare the same kind in every grammar that has them, unless a language's own rules differ. */
const COMMON_TYPES: [rules.Kind, string][] = [
  ["import", "import_statement import_from_statement import_declaration import_spec import_header library_import"],
  ["import", "namespace_use_declaration preproc_include"],
  ["module", "module internal_module mod_item namespace_declaration package_object"],
  ["class", "class_declaration class_definition abstract_class_declaration record_declaration"],
  ["class", "trait_declaration mixin_declaration"],
  ["interface", "interface_declaration annotation_type_declaration protocol_declaration trait_item trait_definition"],
  ["struct", "struct_item union_item record_struct_declaration"],
  ["enum", "enum_declaration enum_definition enum_item"],
  ["object", "object_declaration object_definition"],
  ["function", "function_declaration function_definition function_item function_signature_item"],
  ["function", "generator_function_declaration protocol_function_declaration local_function_statement"],
  ["function", "method method_declaration method_definition method_signature method_spec"],
  ["function", "singleton_method abstract_method_signature constructor_declaration"],
  ["type", "type_alias type_definition type_item typealias_declaration alias_declaration delegate_declaration"],
  ["variable", "const_spec var_spec const_item static_item const_element val_definition static_final_declaration"],
  ["macro", "preproc_def preproc_function_def"],
];

const COMMON_RULES = COMMON_TYPES.flatMap(([kind, types]) => types.split(" ").map((type) => [type, kind] as const));

const prebuilt = (name: string): string => `tree-sitter-wasms/out/tree-sitter-${name}.wasm`;
/** The prebuilt grammar fails on three in four files of current Scala. */
const SCALA_GRAMMAR = "tree-sitter-scala/tree-sitter-scala.wasm";
const JS_NESTED = /=>|\b(function|class)\b/;

/** Unless a row names its grammar, it uses the prebuilt one with the language's name. */
export const LANGUAGES: Language[] = [
  { name: "TypeScript", extensions: ["ts", "mts", "cts"], nested: JS_NESTED, rules: rules.JAVASCRIPT },
  { name: "TSX", extensions: ["tsx"], nested: JS_NESTED, rules: rules.JAVASCRIPT },
  { name: "JavaScript", extensions: ["js", "jsx", "mjs", "cjs"], nested: JS_NESTED, rules: rules.JAVASCRIPT },
  { name: "Python", extensions: ["py", "pyi", "pyw"], nested: /\b(def|class) /, rules: rules.PYTHON },
  { name: "Go", extensions: ["go"], rules: rules.GO },
  { name: "Rust", extensions: ["rs"], nested: /\bfn /, rules: rules.RUST },
  { name: "Java", extensions: ["java"] },
  { name: "Kotlin", extensions: ["kt", "kts"], nested: /\bfun /, rules: rules.KOTLIN },
  { name: "Swift", extensions: ["swift"], nested: /\bfunc /, rules: rules.SWIFT },
  { name: "C", extensions: ["c"], rules: rules.C },
  // A header may be C or C++, and this grammar reads both.
  { name: "C++", extensions: ["cpp", "cc", "cxx", "h", "hpp", "hh", "hxx"], grammar: prebuilt("cpp"), rules: rules.C },
  { name: "C#", extensions: ["cs"], grammar: prebuilt("c_sharp"), rules: rules.C_SHARP },
  { name: "Ruby", extensions: ["rb", "rake"], rules: rules.RUBY },
  { name: "PHP", extensions: ["php"] },
  { name: "Scala", extensions: ["scala", "sc"], grammar: SCALA_GRAMMAR, nested: /\bdef /, rules: rules.SCALA },
  { name: "Elixir", extensions: ["ex", "exs"], rules: rules.ELIXIR },
  { name: "Lua", extensions: ["lua"], nested: /\bfunction\b/, rules: rules.LUA },
  { name: "Dart", extensions: ["dart"], nested: /\b(test\w*|group)\(/, rules: rules.DART },
  { name: "Zig", extensions: ["zig"], nested: /\bfn /, rules: rules.ZIG },
  { name: "Markdown", extensions: ["md", "markdown", "mdx"], grammar: undefined },
].map((row) => ({ grammar: prebuilt(row.name.toLowerCase()), ...row }));

/** The rule for each type of node that declares something in a language. */
export const collectRules = (language: Language): Map<string, rules.Rules[string]> =>
  new Map([...COMMON_RULES, ...Object.entries(language.rules ?? {})]);

export function findLanguage(path: string): Language | undefined {
  const name = basename(path).toLowerCase();
  const extension = name === "rakefile" ? "rake" : extname(name).slice(1);
  return LANGUAGES.find(({ extensions }) => extensions.includes(extension));
}
