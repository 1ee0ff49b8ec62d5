import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { Marked, Prose } from "./text.tsx";

/** An outcome's title may be `what was asked → how it ended`, and the second half is the news. */
export function halvesOf({ role, title, text }: Memory): [asked?: string, ending?: string] {
  const [, asked, ending] = /^(.+?) → (.+)$/.exec(title) ?? [];
  // An ending may hold an arrow of its own.
  return role === "outcome" && asked && text.startsWith(`Asked: ${asked.slice(0, -1)}`) ? [asked, ending] : [];
}

/** A title may end by naming its files, which the page lists beneath it anyway. */
function withoutFiles(title: string, files: string[]): string {
  return title.replace(/ \(([^()]+?)(?: and \d+ more)?\)$/, (whole, names: string) =>
    names.split(", ").every((name) => files.some((file) => `/${file}`.endsWith(`/${name}`))) ? "" : whole,
  );
}

export function Title({ memory, matched }: { memory: Memory; matched?: string[] }): VNode {
  const { kind, title, files } = memory;
  const [asked, ending] = halvesOf(memory);
  const Text = kind === "passage" ? Marked : Prose;
  return (
    <hgroup class="title">
      {asked && (
        <p>
          <Prose text={asked} matched={matched} />
        </p>
      )}
      <h4>
        <Text text={kind === "passage" ? title : withoutFiles(ending ?? title, files)} matched={matched} />
      </h4>
    </hgroup>
  );
}
