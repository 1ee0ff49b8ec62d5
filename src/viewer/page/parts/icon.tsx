import type { VNode } from "preact";

const ring = (x: number, y: number, r: number): string =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** SVG stroke paths on a 24 by 24 grid. */
const PATHS = {
  logo: "M6 16.5v-6a3 3 0 0 1 6 0v6m0-6a3 3 0 0 1 6 0v6",
  timeline: `${ring(6, 6, 2)}${ring(6, 18, 2)}M6 8v8M12 6h8M12 12h5M12 18h8`,
  pinned: "M8 4h8M9.5 4v6L6 15h12l-3.5-5V4M12 15v6",
  settings: `M4 7h8m4 0h4M4 17h4m4 0h8${ring(14, 7, 2)}${ring(10, 17, 2)}`,
  health: "M3 12h4l3-7 4 14 3-7h4",
  search: `${ring(11, 11, 6.5)}M16 16l4.5 4.5`,
  filter: "M4 7h16M7 12h10M10 17h4",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  home: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  globe: `${ring(12, 12, 8.5)}M3.5 12h17M12 3.5c-5 5-5 12 0 17 5-5 5-12 0-17`,
  retire: "M3.5 5h17v4h-17zM5 9v10h14V9M10 13h4",
  undo: "M8 5 4 9l4 4M4 9h10.5a5 5 0 0 1 0 10H9",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  alert: "M12 4 2.8 19.5h18.4zM12 10v4M12 16.8v.1",
  edit: "M4 20l1-4.5L16 4.5l3.5 3.5-11 11zM13.5 7l3.5 3.5",
  forget: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  theme: `${ring(12, 12, 8)}M12 4v16M14 5v14M16 6v12M18 8v8`,
  keyboard: "M3 6h18v12H3zM7 10h.1M11 10h.1M15 10h2M8 14h8",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  branch: `${ring(7, 5, 2)}${ring(7, 19, 2)}${ring(17, 8, 2)}M7 7v10M17 10c0 4-10 2-10 7`,
  bugfix:
    "M8 10h8v5a4 4 0 0 1-8 0zM9 10V8a3 3 0 0 1 6 0v2M4 13.5h4m8 0h4M5 7.5 8 10m11-2.5L16 10M5 20l3.5-3m10.5 3-3.5-3",
  feature: "M12 3l2.3 6.7L21 12l-6.7 2.3L12 21l-2.3-6.7L3 12l6.7-2.3z",
  refactor: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  discovery: "M9 17v-1.8a6 6 0 1 1 6 0V17zM10 21h4",
  decision: "M12 21v-8L5 6M12 13l7-7M5 11V6h5M19 11V6h-5",
  change: "M12 4v10M7 9h10M7 19h10",
  summary: "M5 4h14v16H5zM9 9h6M9 12.5h6M9 16h3",
  prompt: `${ring(12, 8, 4)}M4.5 20.5c1-7 14-7 15 0`,
  reply: "M4 5h16v11h-9l-4 4v-4H4z",
  run: "M5 7l5 5-5 5M13 18h6",
  plan: "M4 7l2 2 3-4M4 16l2 2 3-4M13 7.5h7M13 16.5h7",
  compact: "M4 12h16M12 3v5.5M9 6l3 3 3-3M12 21v-5.5M9 18l3-3 3 3",
  dot: ring(12, 12, 3),
};

const { reply, file, branch } = PATHS;
const ICONS = { ...PATHS, sessions: reply, report: reply, ask: reply, read: file, delegate: branch };

export type IconName = keyof typeof ICONS;

/** The icon of a memory's or an event's type. A mode can define any type, and those get a dot. */
export const findIcon = (type: string): IconName => (Object.hasOwn(ICONS, type) ? (type as IconName) : "dot");

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}
