/** The whole page as one document, and a policy under which nothing else can load or run. */
import { bundleFile } from "./bundle.ts" with { type: "macro" };

const SCRIPT = bundleFile("main.tsx");
const STYLE = bundleFile("styles/all.css");
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="7" fill="#5b54e0"/>
<path d="M6 16.5v-6a3 3 0 0 1 6 0v6m0-6a3 3 0 0 1 6 0v6" fill="none" stroke="#fff" stroke-width="2.2" stroke-linecap="round"/></svg>`;

export const DOCUMENT = `<!doctype html>
<html lang="en" data-zone="${Intl.DateTimeFormat().resolvedOptions().timeZone}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mem</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${STYLE}</style>
<body><noscript>The viewer needs JavaScript.</noscript><div id="app"></div>
<script type="module">${SCRIPT}</script>`;

const hashSource = (source: string): string => `'sha256-${Bun.CryptoHasher.hash("sha256", source, "base64")}'`;

export const POLICY = [
  "default-src 'none'",
  `script-src ${hashSource(SCRIPT)}`,
  `style-src ${hashSource(STYLE)}`,
  "connect-src 'self'",
  "font-src data:",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");
