// What a message takes from its tenant.

import { identityCovers, parseMailbox } from '../../base/address.ts';
import { invalid, isObject, type Problem } from '../../base/problem.ts';
import { formatUntrustedMailbox } from '../../channels/email/headers.ts';
import type { CompiledCatalog, Type } from '../catalog/compiled.ts';
import type { Tenant } from '../people/tenant.ts';
import type { Sender } from './sender.ts';

/** What templates see as `tenant`: the tenant's own, laid over the catalog's. */
export function tenantVariables(
  { tenant: usual }: CompiledCatalog,
  tenant: Tenant | undefined,
): Partial<Pick<Tenant, 'id' | 'name' | 'data'>> {
  return {
    id: tenant?.id,
    name: tenant?.name ?? usual?.name,
    data: { ...usual?.data, ...tenant?.data },
  };
}

function kindOf(value: unknown): string {
  if (value === null || value === undefined) return 'nothing';
  if (Array.isArray(value)) return 'an array';
  if (typeof value === 'number') return 'a number';
  if (typeof value === 'boolean') return 'true or false';
  return typeof value === 'object' ? 'an object' : 'text';
}

/**
 * Templates have been tried only with the catalog's `tenant.data`. A tenant's value of another
 * shape could fail all its mail, so this says where one differs.
 */
export function misfitOf(given: unknown, usual: unknown, field: string): Problem | undefined {
  const [kind, wanted] = [kindOf(given), kindOf(usual)];
  const fits = kind === wanted || (kind === 'a number' && wanted === 'text');
  if (wanted === 'nothing') return undefined;
  if (!fits) return invalid(field, `must be ${wanted}, as it is in the catalog's tenant`);

  let inner: (Problem | undefined)[] = [];
  if (Array.isArray(given) && Array.isArray(usual)) {
    inner = given.map((member, place) => misfitOf(member, usual[0], `${field}[${place}]`));
  } else if (isObject(given) && isObject(usual)) {
    inner = Object.keys(usual).map((key) => misfitOf(given[key], usual[key], `${field}.${key}`));
  }
  return inner.find(Boolean);
}

export const maySendFrom = ({ identities = [] }: CompiledCatalog, address: string): boolean =>
  identities.some((identity) => identityCovers(identity, address));

/** The type's own sender wins, then the tenant's, and then the catalog's. */
export function senderOf(catalog: CompiledCatalog, type: Type, tenant: Tenant | undefined): Sender {
  const mailbox = tenant?.from && !type.hasOwnFrom ? parseMailbox(tenant.from) : undefined;
  // If its identity has left the stack since, SES would refuse all the tenant's mail.
  const isUsable = mailbox !== undefined && maySendFrom(catalog, mailbox.address);
  return isUsable ? formatUntrustedMailbox(mailbox) : type.from;
}
