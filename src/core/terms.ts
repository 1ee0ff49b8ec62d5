/** Search words that the tokenizer would not find in the text itself. They are stored beside it and indexed. */
export function extraTerms(text: string): string {
  return (text.match(/\b[A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]+)+\b/g) ?? [])
    .join(" ")
    .replace(/(?<=[a-z0-9])(?=[A-Z])/g, " ");
}
