const args = process.argv.slice(2);

// Hooks run hundreds of times per session, so they skip the argument parser.
if (args[0] === "hook" && !args.includes("--help") && !args.includes("-h")) {
  const { hook } = await import("./cli/hook.ts");
  await hook(args[1], args[2]);
} else {
  const { run } = await import("./cli/run.ts");
  await run(args);
}
