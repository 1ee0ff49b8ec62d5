export { findLogins } from "./providers/client.ts";
export { chooseProvider } from "./providers/observers.ts";
