const args = process.argv.slice(2);
const [name, host, event] = args;
const wantsHelp = args.includes("--help") || args.includes("-h");

// Hooks and the status line run hundreds of times per session, so they skip the argument parser.
if (name === "hook" && !wantsHelp) await (await import("./cli/hook.ts")).hook(host, event);
else if (name === "statusline" && args.length === 1) await (await import("./cli/statusline.ts")).statusline();
else await (await import("./cli/run.ts")).run(args);
