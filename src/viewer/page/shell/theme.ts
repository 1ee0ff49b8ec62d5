/** The page follows the system's theme until the user picks one. */
const root = document.documentElement;

export function restoreTheme(): void {
  root.dataset.theme = localStorage.getItem("theme") ?? "";
}

export function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", next === system ? "" : next);
  restoreTheme();
}
