import type { VNode } from "preact";
import type { Event } from "../../../core/event.ts";
import { clock, moment } from "../format.ts";
import { Diff } from "../parts/diff.tsx";
import { TypeIcon, typeName } from "../parts/labels.tsx";
import { Prose } from "../parts/text.tsx";
import { Folded } from "./folded.tsx";

const SPEAKERS: Partial<Record<Event["kind"], string>> = { prompt: "You", reply: "Agent", report: "Subagent" };

function Content({ event: { kind, call, text } }: { event: Event }): VNode {
  if (!text && !call?.input) {
    return <p>{call?.files.join(", ") || "Its text is no longer kept."}</p>;
  }
  if (!call) {
    return (
      <Folded class="speech prose" kind={kind} text={text}>
        <Prose text={text} blocks />
      </Folded>
    );
  }
  return (
    <Folded class="tool" kind={call.action} text={`${call.input}\n${text}`}>
      {call.action === "edit" ? <Diff text={call.input} /> : call.input && <pre class="input">{call.input}</pre>}
      {text && <pre class="output">{text.replace(/^\n+/, "")}</pre>}
    </Folded>
  );
}

/** The events that a memory rests on, in the order in which they happened. */
export function Evidence({ events }: { events: Event[] }): VNode {
  return (
    <ol class="evidence">
      {events.map((event) => {
        const { id, kind, call, time } = event;
        const type = call?.action ?? kind;
        return (
          <li key={id}>
            <header class="row">
              <TypeIcon type={type} />
              <strong>{SPEAKERS[kind] ?? (type === "other" ? call?.tool : typeName(type))}</strong>
              <span class="line">{call?.purpose}</span>
              {call?.failed && (
                <span class="badge" data-tone="fail">
                  {call.exitCode ? `Exit ${call.exitCode}` : "Failed"}
                </span>
              )}
              <time title={moment(time)}>{clock(time)}</time>
            </header>
            <Content event={event} />
          </li>
        );
      })}
    </ol>
  );
}
