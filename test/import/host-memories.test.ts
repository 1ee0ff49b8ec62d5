import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";

const notesOf = (box) =>
  box.sql(`SELECT p.name, title FROM memories m JOIN projects p ON p.id = project_id
    WHERE status = 'current' AND role = 'note' AND provenance = 'agent' ORDER BY title`);

test.each([
  ["clean", (text) => text],
  ["saved on Windows", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["with spaces at the ends of lines", (text) => text.replaceAll("\n", " \n")],
])("Claude Code's memory files become notes, once, and follow the files (%s)", async (_, saved) => {
  const box = sandbox();
  const write = (name, text) =>
    box.write(`.claude/projects/${box.cwd.replace(/\W/g, "-")}/memory/${name}`, saved(text));
  write(
    "MEMORY.md",
    "# Shop\n\n## Deploys\n- [VPN](vpn.md) — how\n- Staging has DB_PASSWORD=9fK2mQ7xLp4Z\n- Use blue\n  and green\n",
  );
  write(
    "vpn.md",
    "---\nname: vpn\ndescription: Deploys need the VPN\nmetadata:\n  type: project\n---\n\nAsk for a profile.\n",
  );
  for (const _ of [1, 2]) await box.ok(["import", "claude-code"]);
  expect(notesOf(box).map(({ title }) => title)).toEqual([
    "Deploys need the VPN",
    "Deploys: Staging has DB_PASSWORD=[redacted]",
    "Deploys: Use blue and green",
  ]);
  write("MEMORY.md", "# Shop\n");
  await box.ok(["import", "claude-code"]);
  expect(notesOf(box)).toEqual([{ name: "shop", title: "Deploys need the VPN" }]);
});

test("each of Codex's task groups goes to its own project, unless that is excluded", async () => {
  const box = sandbox({ MEM_EXCLUDED_PROJECTS: "secret" });
  const group = (cwd, fact) =>
    `# Task Group: work\nscope: all\napplies_to: cwd=${cwd}; reuse_rule=safe\n\n## Task 1: x\n\n### keywords\n\n- a, b\n\n## Reusable knowledge\n\n- ${fact}\n\n`;
  const path = box.write(
    ".codex/memories/MEMORY.md",
    group(box.cwd, "Tests need Docker") + group(box.repo("secret"), "The plan is X"),
  );
  expect(await box.ok(["import", path])).toMatch(/1 note.*Left out 1/s);
  expect(notesOf(box)).toEqual([{ name: "shop", title: "Tests need Docker" }]);
});

test("a no-break space or a tab after a list's dash still starts a note", async () => {
  const box = sandbox();
  const path = box.write(
    "notes/MEMORY.md",
    "- Tests need Docker\n-\u00a0Use blue and green\n-\tWe deploy on Fridays\n",
  );
  await box.ok(["import", path, "--project", "shop"]);
  expect(notesOf(box).map(({ title }) => title)).toEqual([
    "Tests need Docker",
    "Use blue and green",
    "We deploy on Fridays",
  ]);
});
