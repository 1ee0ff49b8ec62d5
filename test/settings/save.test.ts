import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";

test.each([
  ['{\n  "optIn": true,\n}\n', ["unset", "optIn"], "{}\n"],
  ['{"MEM_OPT_IN": true,}', ["set", "optIn", "false"], '{ "optIn": false,}'],
  ["{'logLevel': 'warn'}", ["set", "optIn", "true"], `{'logLevel': 'warn', "optIn": true}`],
  ['{"optIn": false, "optIn": false}', ["set", "optIn", "true"], '{"optIn": false, "optIn": true}'],
  ['{"optIn": true, "optIn": true}', ["unset", "optIn"], "{}"],
  ['{\n  "mode": "code", // why\n  "optIn": true\n}', ["unset", "optIn"], '{\n  "mode": "code" // why\n}'],
  [
    '{\r\n\t"mode": "code" // why\r\n}\r\n',
    ["set", "optIn", "true"],
    '{\r\n\t"mode": "code", // why\r\n\t"optIn": true\r\n}\r\n',
  ],
  ["{}\n", ["set", "optIn", "true"], '{\n  "optIn": true\n}\n'],
])("the file %j stays readable through config %j", async (before, args, after) => {
  const box = sandbox();
  box.write(".mem/settings.json", before);
  await box.ok(["config", ...args]);
  expect(readFileSync(join(box.data, "settings.json"), "utf8")).toBe(after);
  expect((await box.json(["config"])).optIn).toBe(args[2] === "true");
});
