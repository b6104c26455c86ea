// What a message takes from its tenant.

import { identityCovers, parseMailbox } from '../../base/address.ts';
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

export const maySendFrom = ({ identities = [] }: CompiledCatalog, address: string): boolean =>
  identities.some((identity) => identityCovers(identity, address));

/** The type's own sender wins, then the tenant's, and then the catalog's. */
export function senderOf(catalog: CompiledCatalog, type: Type, tenant: Tenant | undefined): Sender {
  const mailbox = tenant?.from && !type.hasOwnFrom ? parseMailbox(tenant.from) : undefined;
  // If its identity has left the stack since, SES would refuse all the tenant's mail.
  const isUsable = mailbox !== undefined && maySendFrom(catalog, mailbox.address);
  return isUsable ? formatUntrustedMailbox(mailbox) : type.from;
}
