/** The system's theme applies until the user picks one. The choice is in a cookie, since other storage is per port. */
const COOKIE = "mem-theme";
const KEPT_SECONDS = 365 * 24 * 60 * 60;

const { style } = document.documentElement;
style.colorScheme = new RegExp(`${COOKIE}=(light|dark)`).exec(document.cookie)?.[1] ?? "";

export function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = next === system ? "" : next;
  // biome-ignore lint/suspicious/noDocumentCookie: not every browser has the Cookie Store.
  document.cookie = `${COOKIE}=${next}; path=/; samesite=strict; max-age=${next === system ? 0 : KEPT_SECONDS}`;
}
