const LOOPBACK = /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Options that make `fetch` skip `HTTP_PROXY` for a loopback URL, whose request would otherwise leave the machine. */
export function directIfLocal(url: string): { proxy?: false } {
  return LOOPBACK.test(URL.parse(url)?.hostname ?? "") ? { proxy: false } : {};
}
