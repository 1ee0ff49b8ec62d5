import { Dialog, dialog } from "../parts/dialog.tsx";

const KEYS: [about: string, ...keys: string[]][] = [
  ["Search", "/"],
  ["Next and previous memory", "J", "K"],
  ["Open it", "Enter"],
  ["Close it", "Esc"],
  ["Pin or unpin the open memory", "P"],
  ["Edit it", "E"],
  ["Forget it", "X"],
  ["Add a note", "N"],
  ["Save a form", "Ctrl", "Enter"],
  ["Timeline, pinned, settings, health", "1", "2", "3", "4"],
  ["Switch theme", "T"],
  ["This list", "?"],
];

export function showShortcuts(): void {
  dialog.set(
    <Dialog title="Keyboard shortcuts">
      <dl class="shortcuts">
        {KEYS.map(([about, ...keys]) => (
          <div key={about}>
            <dt>{about}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>,
  );
}
