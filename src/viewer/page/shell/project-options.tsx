import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { ProjectsContext } from "./projects.ts";

/** Names do not identify projects, so those that share one also say where they are. */
export function ProjectOptions(): VNode {
  const { list } = useContext(ProjectsContext);
  return (
    <>
      {list.map(({ id, name, where }) => (
        <option key={id} value={`@${id}`}>
          {list.some((other) => other.name === name && other.id !== id) ? `${name} (${where ?? `@${id}`})` : name}
        </option>
      ))}
    </>
  );
}
