const args = process.argv.slice(2);

// Hooks and the status line run hundreds of times per session, so they skip the argument parser.
if (args[0] === "hook" && !args.includes("--help") && !args.includes("-h")) {
  const { hook } = await import("./cli/hook.ts");
  await hook(args[1], args[2]);
} else if (args[0] === "statusline" && args.length === 1) {
  await (await import("./cli/statusline.ts")).statusline();
} else {
  const { run } = await import("./cli/run.ts");
  await run(args);
}
