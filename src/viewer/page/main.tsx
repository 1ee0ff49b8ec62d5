import { render } from "preact";
import { followStore } from "./api.ts";
import { App } from "./shell/app.tsx";
import { listenForShortcuts } from "./shell/shortcuts.ts";
import { restoreTheme } from "./shell/theme.ts";

restoreTheme();
listenForShortcuts();
await followStore();
render(<App />, document.getElementById("app") as HTMLElement);
