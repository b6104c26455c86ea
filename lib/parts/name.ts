/** Checks the name that is given to `addFeed` or `addWebhook`. `taken` has those so far as keys. */
export function checkNewName(what: 'feed' | 'webhook', name: string, taken: object): void {
  if (!/^[a-z0-9][a-z0-9_-]{0,39}$/.test(name)) {
    throw new Error(
      `A ${what}'s name is up to 40 lower-case letters, digits, "_" or "-"; got "${name}"`,
    );
  }
  if (Object.hasOwn(taken, name)) throw new Error(`There is already a ${what} named "${name}"`);
}
