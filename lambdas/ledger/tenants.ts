import type { Checked } from '../../base/problem.ts';
import type { Tenant } from '../../core/people/tenant.ts';
import type { Key } from './keys.ts';
import { everyShard, indexKeys, keys, prefixes } from './keys.ts';
import type { Listing, Paging } from './listing.ts';
import { listNewest } from './listing.ts';
import type { Row, Table } from './table.ts';

/** As text, the data is safe from DynamoDB's limits on nesting and numbers. */
type TenantRow = Key & Omit<Tenant, 'data'> & { data?: string; seq: string; statusKey: string };

function toTenant({ id, name, data, from, choices, frequencies }: TenantRow): Tenant {
  return { id, name, data: data && JSON.parse(data), from, choices, frequencies };
}

/** A tenant with no record has only its id. */
export async function readTenant(
  table: Table,
  id: string | undefined,
): Promise<Tenant | undefined> {
  if (id === undefined) return undefined;
  const row = await table.get<TenantRow & Row>(keys.tenant(id));
  return row ? toTenant(row) : { id };
}

/** Each tenant's name, data, sender and defaults. */
export class Tenants {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  async get(id: string): Promise<Tenant | undefined> {
    const row = await this.#table.get<TenantRow & Row>(keys.tenant(id));
    return row && toTenant(row);
  }

  /** As a page needs it, whether or not it has a record. */
  read(id: string | undefined): Promise<Tenant | undefined> {
    return readTenant(this.#table, id);
  }

  async list(paging: Paging): Promise<Listing<Tenant>> {
    const partitions = everyShard(prefixes.tenants());
    const found = await listNewest<TenantRow & Row>(this.#table, 'status', partitions, paging);
    return { items: found.items.map(toTenant), cursor: found.cursor };
  }

  /** Creates the record if need be. If `change` gives a problem, nothing is written. */
  async change(id: string, change: (old: Tenant) => Checked<Tenant>): Promise<Checked<Tenant>> {
    const key = keys.tenant(id);
    let result: Checked<Tenant> = { value: { id } };
    await this.#table.edit<TenantRow>(await this.#table.get<TenantRow & Row>(key), (old) => {
      result = change(old ? toTenant(old) : { id });
      if (result.problem) return undefined;
      const { data, ...fields } = result.value;
      return {
        ...key,
        ...fields,
        data: data && JSON.stringify(data),
        seq: old?.seq ?? indexKeys.seq(Date.now(), key.pk),
        statusKey: indexKeys.sharded(prefixes.tenants(), key.pk),
      };
    });
    return result;
  }

  delete(id: string): Promise<void> {
    return this.#table.delete(keys.tenant(id));
  }
}
