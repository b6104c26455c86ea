import { parsePhone, phoneRule } from '../../base/phone.ts';
import { type Checked, invalid } from '../../base/problem.ts';
import { CHANNELS, usesPhone } from '../../channels/specs.ts';
import { type CompiledCatalog, usesChannel } from '../../core/catalog/compiled.ts';
import type { ProfilePatch } from '../../core/people/user.ts';

/** A stack that sends nothing to phones has no reason to refuse a number, and keeps it as it was typed. */
export function withPhoneRead(
  catalog: CompiledCatalog,
  patch: ProfilePatch,
): Checked<ProfilePatch> {
  if (
    !patch.phone ||
    !CHANNELS.some((channel) => usesPhone(channel) && usesChannel(catalog, channel))
  )
    return { value: patch };
  const phone = parsePhone(patch.phone, catalog.country);
  return phone
    ? { value: { ...patch, phone } }
    : { problem: invalid('phone', phoneRule(catalog.country)) };
}
