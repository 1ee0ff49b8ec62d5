import { useLayoutEffect, useState } from "preact/hooks";

/** A value that belongs to the whole page. A component that calls `useCell` is drawn again when it changes. */
export interface Cell<Value> {
  value: Value;
  watchers: Set<() => void>;
  set(value: Value): void;
}

export function cell<Value>(initial: Value): Cell<Value> {
  const own: Cell<Value> = {
    value: initial,
    watchers: new Set(),
    set(value) {
      if (value === own.value) return;
      own.value = value;
      for (const watcher of own.watchers) watcher();
    },
  };
  return own;
}

export function useCell<Value>(source: Cell<Value>): Value {
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    const watcher = (): void => redraw({});
    source.watchers.add(watcher);
    return () => source.watchers.delete(watcher);
  }, [source]);
  return source.value;
}
