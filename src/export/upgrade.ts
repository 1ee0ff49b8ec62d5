/** Reading a memory that release 0.1.0 wrote. It gets the fields and acts that the store's migrations would give it. */
import { type AnyFields, DONE } from "../core/facts.ts";
import type { Acts } from "../store/acts.ts";
import type { MemoryLine, RecordOf } from "./records.ts";

function parseFields({ role, title, facts: [command = "", error = ""], editedAt }: MemoryLine): AnyFields {
  if (role === "instruction") return editedAt === null ? { quote: title } : {};
  if (role === "fix" && command.startsWith("Command: ") && error.startsWith("Error: "))
    return { command: command.slice("Command: ".length), error: error.slice("Error: ".length) };
  return role === "todo" && title.startsWith("To do: ") ? { task: title.slice("To do: ".length) } : {};
}

function inferActs({ editedAt, pinned, clocks, type, title, text, facts, subject, provenance }: MemoryLine): Acts {
  const pinClock = clocks?.pin || Number(pinned);
  return {
    ...(editedAt !== null && {
      edit: { clock: editedAt, type, title, text, facts, subject, provenance, fingerprint: 0 },
    }),
    ...(pinClock > 0 && { pin: { clock: pinClock, pinned } }),
  };
}

export function upgradeMemory(line: MemoryLine): RecordOf<"memory"> {
  const finished = !line.fields && line.role === "todo" && line.supersededAt !== null;
  return {
    ...line,
    // A later version's role must not cost the memory.
    role: (line.role === "instruction" ? "rule" : line.role) as RecordOf<"memory">["role"],
    fields: line.fields ?? parseFields(line),
    reason: finished ? DONE : line.reason,
    acts: line.acts ?? inferActs(line),
  };
}
