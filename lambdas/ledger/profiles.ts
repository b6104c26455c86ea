import { PROFILE_FIELDS, type Profile, type ProfilePatch } from '../contract/user.ts';
import { keys } from './keys.ts';
import type { Row, Table } from './table.ts';

export const toProfile = (row: object): Profile =>
  Object.fromEntries(Object.entries(row).filter(([field]) => Object.hasOwn(PROFILE_FIELDS, field)));

export class Profiles {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  async get(userId: string): Promise<Profile | undefined> {
    const row = await this.#table.get<Row>(keys.profile(userId));
    return row && toProfile(row);
  }

  /** Changes only the fields named; null clears one. */
  async patch(userId: string, patch: ProfilePatch): Promise<Profile> {
    const given = Object.entries(patch).filter(([, value]) => value);
    const { row } = await this.#table.update(keys.profile(userId), {
      set: given.map(([field]) => `#${field} = :${field}`),
      remove: Object.entries(patch).flatMap(([field, value]) => (value === null ? `#${field}` : [])),
      values: Object.fromEntries(given.map(([field, value]) => [`:${field}`, value])),
    });
    return toProfile(row ?? {});
  }
}
