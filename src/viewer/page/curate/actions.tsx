/** What a button or a key can do to one memory or several. */
import type { VNode } from "preact";
import { type Memory, readFields } from "../../../core/memory.ts";
import { plural } from "../../../core/text.ts";
import { act, type Input, useAnswer } from "../api.ts";
import { Button, Problem, type Row, Rows } from "../parts/elements.tsx";
import type { IconName } from "../parts/icon.tsx";
import { Dialog, dialog, type Fields, Switch, showError, showToast, undoSteps } from "../parts/popups.tsx";
import { go, route, toMemory } from "../route.ts";
import { startEditing } from "./edit.tsx";
import { focusedItem, focusItem, listItems, listTargets, select, selection } from "./selection.tsx";

const nameMemories = (memories: Memory[]): string =>
  memories.length === 1 ? `#${memories[0]?.id}` : plural(memories.length, "memory", "memories");

function quoteMemory({ id, kind, title, text }: Memory): Row {
  return { text: kind === "passage" ? text : title, end: <span class="id">#{id}</span> };
}

function ForgetDialog({ memories }: { memories: Memory[] }): VNode {
  const { data: quoting = [], error, stale } = useAnswer("quoting", { ids: memories.map(({ id }) => id) }, 0);

  async function submit(fields: Fields): Promise<void> {
    const all = fields.quoting ? [...memories, ...quoting] : memories;
    await act("forget", { ids: all.map(({ id }) => id) });
    if (all.some(({ id }) => id === route.value.memory)) go(toMemory(), true);
    selection.set([]);
    undoSteps.length = 0;
    showToast(`Forgot ${nameMemories(all)}`);
  }

  const button = { label: "Forget for good", look: "danger", disabled: stale } as const;
  return (
    <Dialog title={`Forget ${nameMemories(memories)}?`} submit={submit} button={button}>
      <p>
        The words are also removed from the events and passages that they came from. This cannot be undone, and no
        import or sync brings them back. To only stop telling a memory, retire it.
      </p>
      <Rows look="brief" of={memories.map(quoteMemory)} />
      {quoting.length > 0 && <Switch name="quoting" label="Also forget these, which would still quote the words" />}
      <Rows look="brief" of={quoting.map(quoteMemory)} />
      <Problem text={error} />
    </Dialog>
  );
}

type Change = Input<"change">["name"];

/** Each change's toast text, and the change that undoes it. An accepted rule cannot become a proposal again. */
const CHANGES: Record<Change, [done: string, undo: Change]> = {
  accept: ["Accepted", "retire"],
  makeGlobal: ["Now for all projects:", "makeLocal"],
  makeLocal: ["Now for this project only:", "makeGlobal"],
  finish: ["Finished", "restore"],
  pin: ["Pinned", "unpin"],
  unpin: ["Unpinned", "pin"],
  retire: ["Retired", "restore"],
  restore: ["Restored", "retire"],
};

const isCurrent = ({ supersededAt }: Memory): boolean => supersededAt === null;
const isRule = (memory: Memory): boolean => memory.role === "rule" && isCurrent(memory);
const isLocalRule = (memory: Memory): boolean => isRule(memory) && memory.scope !== "user";
/** A rule that the user seems to have taken back later. Accepting it confirms that it still holds. */
const mayBeLifted = (memory: Memory): boolean => isRule(memory) && Boolean(readFields(memory, "rule").liftedBy);
const isPinned = (memory: Memory): boolean => memory.pinned && isCurrent(memory);
export const isProposal = (memory: Memory): boolean =>
  isRule(memory) && (memory.status === "proposed" || memory.provenance !== "user");

async function change(name: Change, memories: Memory[], undoable = true): Promise<void> {
  const [done, opposite] = CHANGES[name];
  const undo = name === "makeGlobal" && memories.every(isProposal) ? "retire" : opposite;
  // The item may leave the view or move, so the focus goes to its neighbour.
  const [items, focused] = [listItems(), focusedItem()];
  const at = focused && undoable && !route.value.memory && !name.endsWith("pin") ? items.indexOf(focused) : -1;
  await act("change", { name, ids: memories.map(({ id }) => id) });
  if (at >= 0) focusItem(items[at + 1] ?? items[at - 1]);
  selection.set([]);
  showToast(`${done} ${nameMemories(memories)}`, undoable ? () => change(undo, memories, false) : undefined);
}

interface Action {
  label: string;
  key: string;
  icon: IconName;
  fits(memory: Memory, among: Memory[]): boolean;
  run: Change | ((memories: Memory[], inPanel: boolean) => void);
}

const forget = (memories: Memory[]): void => dialog.set(<ForgetDialog memories={memories} />);

/** When two share a key, the key starts the first one that fits. */
export const ACTIONS: Action[] = [
  { label: "Accept", key: "a", icon: "check", run: "accept", fits: (m) => isProposal(m) || mayBeLifted(m) },
  { label: "Make global", key: "g", icon: "globe", run: "makeGlobal", fits: (m) => isProposal(m) || isLocalRule(m) },
  { label: "Done", key: "d", icon: "check", run: "finish", fits: (m) => m.role === "todo" && isCurrent(m) },
  { label: "Edit", key: "e", icon: "edit", run: startEditing, fits: (_, among) => among.length === 1 },
  { label: "Pin", key: "p", icon: "pinned", run: "pin", fits: (m) => !isPinned(m) && !isProposal(m) },
  { label: "Unpin", key: "p", icon: "pinned", run: "unpin", fits: isPinned },
  { label: "Retire", key: "r", icon: "retire", run: "retire", fits: isCurrent },
  { label: "Restore", key: "r", icon: "undo", run: "restore", fits: (m) => !isCurrent(m) },
  { label: "Forget", key: "x", icon: "forget", run: forget, fits: () => true },
];

/** The actions that fit any of the memories. Each acts on those that it fits. */
export function offerActions(memories: Memory[], inPanel: boolean): (Action & { tooltip: string; start(): void })[] {
  return ACTIONS.flatMap((action) => {
    const { label, key, fits, run } = action;
    const fitting = memories.filter((memory) => fits(memory, memories));
    const start = (): unknown =>
      typeof run === "string" ? change(run, fitting).catch(showError) : run(fitting, inPanel);
    return fitting.length > 0 ? { ...action, start, tooltip: `${label} (${key.toUpperCase()})` } : [];
  });
}

/** The buttons for some memories. In a line they are icons, and elsewhere they have labels. */
export function Actions({ memories, look = "quiet" }: { memories: Memory[]; look?: "icon" | "quiet" }): VNode {
  const buttons = offerActions(memories, look === "quiet").map(({ label, tooltip, icon, start }) => (
    <Button key={label} label={label} title={tooltip} icon={icon} look={look} onClick={start} />
  ));
  return <div class="actions">{buttons}</div>;
}

export function SelectionBar(): VNode | null {
  if (selection.value.length === 0) return null;
  return (
    <section class="selection box" aria-label="Selection">
      <strong>{selection.value.length} selected</strong>
      <Button label="Select all" look="quiet" onClick={() => select(listItems(), true)} />
      <Actions memories={listTargets()} />
      <Button label="Select none" icon="close" look="icon" onClick={() => selection.set([])} />
    </section>
  );
}
