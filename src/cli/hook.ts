export async function hook(_host?: string, _event?: string): Promise<void> {}
