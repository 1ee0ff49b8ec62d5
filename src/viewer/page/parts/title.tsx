import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { Marked, Prose } from "./text.tsx";

/** A title may end by naming its files, which the page lists beneath it anyway. */
function withoutFiles(title: string, files: string[]): string {
  return title.replace(/ \(([^()]+?)(?: and \d+ more)?\)$/, (whole, names: string) =>
    names.split(", ").every((name) => files.some((file) => `/${file}`.endsWith(`/${name}`))) ? "" : whole,
  );
}

export function Title({ memory, matched }: { memory: Memory; matched?: string[] }): VNode {
  const { kind, title, files } = memory;
  const Text = kind === "passage" ? Marked : Prose;
  return (
    <h4>
      <Text text={kind === "passage" ? title : withoutFiles(title, files)} matched={matched} />
    </h4>
  );
}
