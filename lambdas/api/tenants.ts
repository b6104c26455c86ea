import { bareAddress } from '../../base/address.ts';
import type { Checked, Problem } from '../../base/problem.ts';
import { invalid, problemsIn, valuesIn } from '../../base/problem.ts';
import { readFrequencies, readTopics, showChoices } from '../../core/api/preferences.ts';
import type { Tenant as ShownTenant } from '../../core/api/replies.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { type Data, depthProblem, tooLarge } from '../../core/events/event.ts';
import type { Tenant, TenantChange } from '../../core/people/tenant.ts';
import { MAX_TENANT_DATA_BYTES, withTenantChange } from '../../core/people/tenant.ts';
import { maySendFrom, misfitOf } from '../../core/writing/tenant.ts';
import { notFound, Refusal } from '../runtime/http.ts';
import type { Asked } from '../runtime/router.ts';
import type { ApiAnswer } from './answer.ts';
import { toPage } from './paging.ts';

const showTenant = ({ id, name, data, from, choices = [], frequencies }: Tenant): ShownTenant => ({
  tenant: id,
  name: name ?? null,
  data: data ?? {},
  from: from ?? null,
  topics: showChoices({ choices }).topics,
  frequencies: frequencies ?? {},
});

export const listTenants: ApiAnswer<'listTenants'> = async ({ ledger }, { query }) =>
  toPage(await ledger.tenants.list(query), showTenant);

export const getTenant: ApiAnswer<'getTenant'> = async ({ ledger }, { params }) => {
  const tenant = await ledger.tenants.get(params.id);
  return tenant ? showTenant(tenant) : notFound('tenant, or it has no record');
};

export const patchTenant: ApiAnswer<'patchTenant'> = async ({ ledger, catalog }, asked) => {
  const change = readPatch(catalog, asked.body);
  if (change.problem) return new Refusal(change.problem);
  const changed = await ledger.tenants.change(asked.params.id, (old) => {
    const next = withTenantChange(old, change.value);
    const isTooLarge = Buffer.byteLength(JSON.stringify(next.data ?? {})) > MAX_TENANT_DATA_BYTES;
    return isTooLarge ? { problem: tooLarge('data', MAX_TENANT_DATA_BYTES) } : { value: next };
  });
  return changed.problem ? new Refusal(changed.problem) : showTenant(changed.value);
};

export const deleteTenant: ApiAnswer<'deleteTenant'> = async ({ ledger }, { params }) => {
  await ledger.tenants.delete(params.id);
};

function readPatch(
  catalog: CompiledCatalog,
  { name, data, from, ...defaults }: Asked<'patchTenant'>['body'],
): Checked<TenantChange> {
  const choices = readTopics(catalog, defaults.topics, [true, false, null]);
  const problem =
    depthProblem({ data }) ??
    shapeProblem(catalog, data ?? {}) ??
    (typeof from === 'string' ? senderProblem(catalog, from) : undefined) ??
    problemsIn(choices)[0];
  if (problem) return { problem };
  const frequencies = readFrequencies(catalog, defaults.frequencies);
  if (frequencies.problem) return frequencies;
  return {
    value: { name, data, from, choices: valuesIn(choices), frequencies: frequencies.value },
  };
}

function shapeProblem({ tenant }: CompiledCatalog, data: Data): Problem | undefined {
  const set = Object.entries(data).filter(([, value]) => value !== null);
  const usual = new Map(Object.entries(tenant?.data ?? {}));
  return set.map(([key, value]) => misfitOf(value, usual.get(key), `data.${key}`)).find(Boolean);
}

function senderProblem(catalog: CompiledCatalog, from: string): Problem | undefined {
  const address = bareAddress(from);
  if (!address) {
    return invalid('from', 'must be one address, such as "Acme <no-reply@example.com>"');
  }
  // The catalog's `from` is easily copied here, where it would be sent as it stands.
  if (/\{\{\s*tenant\./.test(from)) return invalid('from', 'is no template. Write the name out');
  if (maySendFrom(catalog, address)) return undefined;
  const covered = catalog.identities?.join(', ') || 'none whose name is known at synth';
  const cause = `is not covered by the stack's emailIdentity, which has ${covered}`;
  return invalid('from', cause, 'unknown_identity');
}
