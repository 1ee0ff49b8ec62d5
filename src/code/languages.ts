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

const JS_NESTED = /=>|\b(function|class)\b/;

const JAVASCRIPT: Language["rules"] = {
  import_statement: "import",
  export_statement: rule.jsDefaultExport,
  function_declaration: "function",
  generator_function_declaration: "function",
  class_declaration: "class",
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
  interface_declaration: "interface",
  enum_declaration: "enum",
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

/** What Java and C# call by the same names. */
const JAVA_LIKE: Language["rules"] = {
  class_declaration: "class",
  record_declaration: "class",
  interface_declaration: "interface",
  enum_declaration: "enum",
  method_declaration: "function",
  constructor_declaration: "function",
};

export const LANGUAGES: Language[] = [
  {
    name: "TypeScript",
    extensions: ["ts", "mts", "cts"],
    grammar: prebuilt("typescript"),
    nested: JS_NESTED,
    rules: TYPESCRIPT,
  },
  { name: "TSX", extensions: ["tsx"], grammar: prebuilt("tsx"), nested: JS_NESTED, rules: TYPESCRIPT },
  {
    name: "JavaScript",
    extensions: ["js", "jsx", "mjs", "cjs"],
    grammar: prebuilt("javascript"),
    nested: JS_NESTED,
    rules: JAVASCRIPT,
  },
  {
    name: "Python",
    extensions: ["py", "pyi", "pyw"],
    grammar: prebuilt("python"),
    nested: /\b(def|class) /,
    rules: {
      import_statement: "import",
      import_from_statement: "import",
      class_definition: "class",
      function_definition: "function",
      assignment: rule.assignment(/^\w+$/),
    },
  },
  {
    name: "Go",
    extensions: ["go"],
    grammar: prebuilt("go"),
    rules: {
      import_spec: "import",
      function_declaration: "function",
      method_declaration: rule.goMethod,
      method_spec: "function",
      type_spec: rule.goType,
      type_alias: "type",
      const_spec: "variable",
      var_spec: "variable",
    },
  },
  {
    name: "Rust",
    extensions: ["rs"],
    grammar: prebuilt("rust"),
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
    grammar: prebuilt("java"),
    rules: { ...JAVA_LIKE, import_declaration: "import", annotation_type_declaration: "interface" },
  },
  {
    name: "Kotlin",
    extensions: ["kt", "kts"],
    grammar: prebuilt("kotlin"),
    nested: /\bfun /,
    rules: {
      import_header: "import",
      class_declaration: rule.byKeyword,
      object_declaration: "object",
      companion_object: rule.called("object", "Companion"),
      function_declaration: "function",
      secondary_constructor: rule.called("function", "constructor"),
      property_declaration: rule.namedBy("variable", /^variable_declaration$/),
      type_alias: "type",
    },
  },
  {
    name: "Swift",
    extensions: ["swift"],
    grammar: prebuilt("swift"),
    nested: /\bfunc /,
    rules: {
      import_declaration: "import",
      class_declaration: rule.byKeyword,
      protocol_declaration: "interface",
      function_declaration: "function",
      protocol_function_declaration: "function",
      init_declaration: rule.called("function", "init"),
      deinit_declaration: rule.called("function", "deinit"),
      subscript_declaration: () => ({ kind: "function", name: "subscript" }),
      property_declaration: (node) => ({ kind: node.childForFieldName("computed_value") ? "property" : "variable" }),
      typealias_declaration: "type",
    },
  },
  { name: "C", extensions: ["c"], grammar: prebuilt("c"), rules: C },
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
      ...JAVA_LIKE,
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
    grammar: prebuilt("ruby"),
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
    grammar: prebuilt("php"),
    rules: {
      namespace_use_declaration: "import",
      class_declaration: "class",
      trait_declaration: "class",
      interface_declaration: "interface",
      enum_declaration: "enum",
      function_definition: "function",
      method_declaration: "function",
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
      class_definition: "class",
      object_definition: "object",
      trait_definition: "interface",
      enum_definition: "enum",
      package_object: "module",
      function_definition: "function",
      function_declaration: "function",
      type_definition: "type",
      val_definition: "variable",
      call_expression: rule.scalaTest,
    },
  },
  { name: "Elixir", extensions: ["ex", "exs"], grammar: prebuilt("elixir"), rules: { call: rule.elixirCall } },
  {
    name: "Lua",
    extensions: ["lua"],
    grammar: prebuilt("lua"),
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
    grammar: prebuilt("dart"),
    nested: /\b(test\w*|group)\(/,
    rules: {
      library_import: "import",
      class_definition: "class",
      mixin_declaration: "class",
      extension_declaration: rule.called("class", "extension"),
      enum_declaration: "enum",
      type_alias: "type",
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
    grammar: prebuilt("zig"),
    nested: /\bfn /,
    rules: {
      function_declaration: "function",
      variable_declaration: rule.zigConstant,
      test_declaration: rule.namedBy("test", /^(string|identifier)$/),
    },
  },
  { name: "Markdown", extensions: ["md", "markdown", "mdx"], rules: {} },
];

export function languageOf(path: string): Language | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  if (!extension) return LANGUAGES.find(({ files }) => files?.includes(basename(path).toLowerCase()));
  return LANGUAGES.find(({ extensions }) => extensions.includes(extension));
}
