import { basename, extname } from "node:path";
import type { Rule } from "./rules.ts";
import * as rule from "./rules.ts";

export interface Language {
  name: string;
  extensions: string[];
  /** Whole names of files that have no extension, in lower case. */
  files?: string[];
  /** The WebAssembly file in a package, embedded at build time. Markdown has none, and is read line by line. */
  grammar?: string;
  /** A function's body is searched for more symbols only where it matches this. */
  nested?: RegExp;
  /** The node types that declare something. */
  rules: Record<string, Rule>;
}

const prebuilt = (name: string): string => `tree-sitter-wasms/out/tree-sitter-${name}.wasm`;

/** Node types that mean the same in most grammars. A language's own rules come before them. */
const USUAL: Language["rules"] = {
  import_statement: "import",
  class_declaration: "class",
  class_definition: "class",
  interface_declaration: "interface",
  enum_declaration: "enum",
  function_declaration: "function",
  function_definition: "function",
  method_declaration: "function",
  type_alias: "type",
  constructor_declaration: "function",
  record_declaration: "class",
};

const JS_NESTED = /=>|\b(function|class)\b/;

const JAVASCRIPT: Language["rules"] = {
  export_statement: rule.jsDefaultExport,
  generator_function_declaration: "function",
  method_definition: "function",
  variable_declarator: rule.jsBinding("variable"),
  field_definition: rule.jsBinding(),
  assignment_expression: rule.jsBinding(),
  pair: rule.jsBinding(),
  call_expression: rule.jsCall,
};

const TYPESCRIPT: Language["rules"] = {
  ...JAVASCRIPT,
  abstract_class_declaration: "class",
  type_alias_declaration: (node) => ({ kind: "type", body: node.childForFieldName("value") }),
  internal_module: "module",
  module: "module",
  function_signature: "function",
  method_signature: "function",
  abstract_method_signature: "function",
  public_field_definition: rule.jsBinding(),
};

const C: Language["rules"] = {
  preproc_include: "import",
  preproc_def: "macro",
  preproc_function_def: "macro",
  function_definition: rule.cDeclarator("function"),
  declaration: rule.cDeclarator("variable"),
  type_definition: rule.cDeclarator("type"),
  struct_specifier: rule.withBody("struct"),
  union_specifier: rule.withBody("struct"),
  enum_specifier: rule.withBody("enum"),
};

/** A grammar is the prebuilt one of its language's name, unless another is given. */
const TABLE: Language[] = [
  { name: "TypeScript", extensions: ["ts", "mts", "cts"], nested: JS_NESTED, rules: TYPESCRIPT },
  { name: "TSX", extensions: ["tsx"], nested: JS_NESTED, rules: TYPESCRIPT },
  { name: "JavaScript", extensions: ["js", "jsx", "mjs", "cjs"], nested: JS_NESTED, rules: JAVASCRIPT },
  {
    name: "Python",
    extensions: ["py", "pyi", "pyw"],
    nested: /\b(def|class) /,
    rules: {
      import_from_statement: "import",
      assignment: rule.assignment(/^\w+$/),
    },
  },
  {
    name: "Go",
    extensions: ["go"],
    rules: {
      import_spec: "import",
      method_declaration: rule.goMethod,
      method_spec: "function",
      type_spec: rule.goType,
      const_spec: "variable",
      var_spec: "variable",
    },
  },
  {
    name: "Rust",
    extensions: ["rs"],
    nested: /\bfn /,
    rules: {
      use_declaration: "import",
      function_item: "function",
      function_signature_item: "function",
      struct_item: "struct",
      union_item: "struct",
      enum_item: "enum",
      trait_item: "interface",
      impl_item: rule.rustImpl,
      mod_item: "module",
      type_item: "type",
      const_item: "variable",
      static_item: "variable",
      macro_definition: (node) => ({ kind: "macro", body: node.child(2) }),
    },
  },
  {
    name: "Java",
    extensions: ["java"],
    rules: { import_declaration: "import", annotation_type_declaration: "interface" },
  },
  {
    name: "Kotlin",
    extensions: ["kt", "kts"],
    nested: /\bfun /,
    rules: {
      import_header: "import",
      class_declaration: rule.byKeyword,
      object_declaration: "object",
      companion_object: rule.called("object", "Companion"),
      secondary_constructor: rule.called("function", "constructor"),
      property_declaration: rule.namedBy("variable", /^variable_declaration$/),
    },
  },
  {
    name: "Swift",
    extensions: ["swift"],
    nested: /\bfunc /,
    rules: {
      import_declaration: "import",
      class_declaration: rule.byKeyword,
      protocol_declaration: "interface",
      protocol_function_declaration: "function",
      init_declaration: rule.called("function", "init"),
      deinit_declaration: rule.called("function", "deinit"),
      subscript_declaration: () => ({ kind: "function", name: "subscript" }),
      property_declaration: (node) => ({ kind: node.childForFieldName("computed_value") ? "property" : "variable" }),
      typealias_declaration: "type",
    },
  },
  { name: "C", extensions: ["c"], rules: C },
  {
    name: "C++",
    // A header may be either language, and this grammar reads both.
    extensions: ["cpp", "cc", "cxx", "h", "hpp", "hh", "hxx"],
    grammar: prebuilt("cpp"),
    rules: {
      ...C,
      class_specifier: rule.withBody("class"),
      namespace_definition: "module",
      field_declaration: rule.cDeclarator(),
      alias_declaration: "type",
    },
  },
  {
    name: "C#",
    extensions: ["cs"],
    grammar: prebuilt("c_sharp"),
    rules: {
      using_directive: "import",
      namespace_declaration: "module",
      struct_declaration: "struct",
      record_struct_declaration: "struct",
      delegate_declaration: "type",
      property_declaration: "property",
      local_function_statement: "function",
      indexer_declaration: () => ({ kind: "property", name: "this[]" }),
      operator_declaration: () => ({ kind: "function", name: "operator" }),
    },
  },
  {
    name: "Ruby",
    extensions: ["rb", "rake"],
    files: ["rakefile"],
    rules: {
      module: "module",
      class: "class",
      method: "function",
      singleton_method: "function",
      assignment: rule.assignment(/^[A-Z]\w*$/),
      call: rule.rubyCall,
    },
  },
  {
    name: "PHP",
    extensions: ["php"],
    rules: {
      namespace_use_declaration: "import",
      trait_declaration: "class",
      const_element: "variable",
    },
  },
  {
    name: "Scala",
    extensions: ["scala", "sc"],
    // The prebuilt grammar fails on three in four files of current Scala.
    grammar: "tree-sitter-scala/tree-sitter-scala.wasm",
    nested: /\bdef /,
    rules: {
      import_declaration: "import",
      object_definition: "object",
      trait_definition: "interface",
      enum_definition: "enum",
      package_object: "module",
      type_definition: "type",
      val_definition: "variable",
      call_expression: rule.scalaTest,
    },
  },
  { name: "Elixir", extensions: ["ex", "exs"], rules: { call: rule.elixirCall } },
  {
    name: "Lua",
    extensions: ["lua"],
    nested: /\bfunction\b/,
    rules: {
      function_definition_statement: rule.luaFunction,
      local_function_definition_statement: rule.luaFunction,
      local_variable_declaration: rule.luaBinding,
      variable_assignment: rule.luaBinding,
      field: rule.luaBinding,
    },
  },
  {
    name: "Dart",
    extensions: ["dart"],
    nested: /\b(test\w*|group)\(/,
    rules: {
      library_import: "import",
      mixin_declaration: "class",
      extension_declaration: rule.called("class", "extension"),
      static_final_declaration: "variable",
      function_signature: rule.dartFunction,
      getter_signature: rule.dartFunction,
      setter_signature: rule.dartFunction,
      method_signature: rule.dartFunction,
      declaration: rule.dartFunction,
      expression_statement: rule.dartTest,
    },
  },
  {
    name: "Zig",
    extensions: ["zig"],
    nested: /\bfn /,
    rules: {
      variable_declaration: rule.zigConstant,
      test_declaration: rule.namedBy("test", /^(string|identifier)$/),
    },
  },
  { name: "Markdown", extensions: ["md", "markdown", "mdx"], grammar: undefined, rules: {} },
];

export const LANGUAGES: Language[] = TABLE.map((row) => ({
  grammar: prebuilt(row.name.toLowerCase()),
  ...row,
  rules: { ...USUAL, ...row.rules },
}));

export function findLanguage(path: string): Language | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  if (!extension) return LANGUAGES.find(({ files }) => files?.includes(basename(path).toLowerCase()));
  return LANGUAGES.find(({ extensions }) => extensions.includes(extension));
}
