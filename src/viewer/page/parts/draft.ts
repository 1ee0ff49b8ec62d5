import { useState } from "preact/hooks";

/** What is typed in a field, which gives way whenever the value behind the field changes. */
export function useDraft(value: string): [draft: string, setDraft: (draft: string) => void] {
  const [typed, setTyped] = useState({ over: value, draft: value });
  if (typed.over !== value) setTyped({ over: value, draft: value });
  return [typed.over === value ? typed.draft : value, (draft) => setTyped({ over: value, draft })];
}
