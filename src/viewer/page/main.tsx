import { render } from "preact";
import { followStore } from "./api.ts";
import { restoreScrolling } from "./scroll.ts";
import { App } from "./shell/app.tsx";
import { listenForShortcuts } from "./shell/shortcuts.tsx";
import { restoreTheme } from "./shell/theme.ts";

restoreTheme();
restoreScrolling();
listenForShortcuts();
await followStore();
render(<App />, document.getElementById("app") as HTMLElement);
