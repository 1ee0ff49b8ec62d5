/** Whether a file exists to hold credentials, so that none of its content may be stored. */
export function isCredentialFile(path: string): boolean {
  return /(^|\/)\.env$/.test(path);
}

/** Whether a shell command may print or write the content of a credential file. */
export function exposesCredentials(command: string): boolean {
  return command.split(/\s+/).some(isCredentialFile);
}
