import { parsePhone, phoneRule } from '../../base/phone.ts';
import { type Checked, invalid } from '../../base/problem.ts';
import { CHANNELS, usesPhone } from '../../channels/specs.ts';
import { type CompiledCatalog, usesChannel } from '../../core/catalog/compiled.ts';
import type { ProfilePatch } from '../../core/people/user.ts';

/** The patch with its phone number in E.164. */
export function withPhoneRead(
  catalog: CompiledCatalog,
  patch: ProfilePatch,
): Checked<ProfilePatch> {
  // A stack that sends nothing to phones has no reason to refuse a number, and keeps it as typed.
  if (!patch.phone || !sendsToPhones(catalog)) return { value: patch };
  const phone = parsePhone(patch.phone, catalog.country);
  if (!phone) return { problem: invalid('phone', phoneRule(catalog.country)) };
  return { value: { ...patch, phone } };
}

const sendsToPhones = (catalog: CompiledCatalog): boolean =>
  CHANNELS.some((channel) => usesPhone(channel) && usesChannel(catalog, channel));
