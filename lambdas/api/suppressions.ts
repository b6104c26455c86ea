import { DeleteSuppressedDestinationCommand, SESv2Client } from '@aws-sdk/client-sesv2';
import { check } from '../../base/problem.ts';
import { iso } from '../../base/time.ts';
import type { Suppression as Shown } from '../../core/api/replies.ts';
import { Contact, SuppressionBody } from '../../core/api/requests.ts';
import {
  lifted,
  type Suppression,
  suppressed,
  widestCause,
} from '../../core/people/suppression.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { CLIENT_CONFIG } from '../runtime/aws.ts';
import { json, notFound, type Reply, type Request, refuse } from '../runtime/http.ts';
import { readBody } from './body.ts';
import { page, readPaging } from './paging.ts';

const ses = new SESv2Client(CLIENT_CONFIG);

/** Nothing for an address that is not suppressed now. */
export function showSuppression(suppression: Suppression | undefined): Shown | undefined {
  const cause = widestCause(suppression, Date.now());
  if (!suppression || !cause) return undefined;
  return {
    address: suppression.spellings[0]?.toLowerCase() ?? null,
    reason: cause === 'bulk_complaint' ? 'complaint' : cause,
    about_bulk_mail: cause === 'bulk_complaint' || cause === 'soft_bounces',
    created_at: iso(suppression.createdAt),
  };
}

type AddressRoute = (ledger: Ledger, address: string, request: Request) => Promise<Reply>;

const forAddress =
  (answer: AddressRoute) =>
  async (ledger: Ledger, request: Request): Promise<Reply> => {
    const address = check(Contact, request.pathParameters?.address, 'address');
    return address.problem ? refuse(address.problem) : answer(ledger, address.value, request);
  };

function found(suppression: Suppression | undefined): Reply {
  const shown = showSuppression(suppression);
  return shown ? json(200, shown) : notFound('suppression');
}

export async function listSuppressions(ledger: Ledger, request: Request): Promise<Reply> {
  const paging = readPaging(request);
  return paging.problem
    ? refuse(paging.problem)
    : page(await ledger.suppressions.list(paging.value), showSuppression);
}

export const getSuppression = forAddress(async (ledger, address) =>
  found(await ledger.suppressions.get(address)),
);

export const putSuppression = forAddress(async (ledger, address, request) => {
  const body = readBody(SuppressionBody, request);
  if (body.problem) return refuse(body.problem);
  return found(
    await ledger.suppressions.change(address, (old) =>
      suppressed(old, { cause: body.value.reason, address }, Date.now()),
    ),
  );
});

/** SES's own list is cleared first. If that fails, ours still has the spellings for another try. */
export const deleteSuppression = forAddress(async (ledger, address) => {
  const spellings = (await ledger.suppressions.get(address))?.spellings ?? [];
  for (const EmailAddress of address.includes('@')
    ? new Set([address, address.toLowerCase(), ...spellings])
    : []) {
    await ses
      .send(new DeleteSuppressedDestinationCommand({ EmailAddress }))
      .catch((error: Error) => {
        if (error.name !== 'NotFoundException') throw error;
      });
  }
  await ledger.suppressions.change(address, (old) => lifted(old, Date.now()));
  return { statusCode: 204 };
});
