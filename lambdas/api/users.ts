import { check } from '../contract/problem.ts';
import { Id, ProfilePatch } from '../contract/user.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { json, notFound, type Reply, type Request, refuse } from '../runtime/http.ts';
import { readBody } from './body.ts';

export async function getUser(ledger: Ledger, request: Request): Promise<Reply> {
  const userId = request.pathParameters?.user_id ?? '';
  const profile = await ledger.profiles.get(userId);
  return profile ? json(200, { user_id: userId, ...profile }) : notFound('profile');
}

export async function patchUser(ledger: Ledger, request: Request): Promise<Reply> {
  const userId = check(Id, request.pathParameters?.user_id, 'user_id');
  if (userId.problem) return refuse(userId.problem);
  const patch = readBody(ProfilePatch, request);
  if (patch.problem) return refuse(patch.problem);
  return json(200, { user_id: userId.value, ...(await ledger.profiles.patch(userId.value, patch.value)) });
}
