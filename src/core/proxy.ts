const LOOPBACK = /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Options for `fetch`. It would send even a request for this machine to `HTTP_PROXY`, and so off the machine. */
export function directIfLocal(url: string): { proxy?: false } {
  return LOOPBACK.test(URL.parse(url)?.hostname ?? "") ? { proxy: false } : {};
}
