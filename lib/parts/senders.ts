import { Token } from 'aws-cdk-lib';
import type { IEmailIdentity } from 'aws-cdk-lib/aws-ses';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { addressOf } from '../../core/writing/sender.ts';
import { maySendFrom } from '../../core/writing/tenant.ts';
import type { Worker } from './worker.ts';

/** The addresses that the catalog and its tenants may send from, and the right to do so. */
export class Senders {
  /** With * for whatever a template or a tenant fills in. */
  readonly #addresses: string[];
  /** Every identity of the accounts that the given ones are in. */
  readonly #anyIdentity: string[];

  constructor(catalog: CompiledCatalog, identities: IEmailIdentity[]) {
    if (identities.length === 0) throw new Error('emailIdentity needs at least one identity');
    const ofCatalog = catalog.types.map(({ from }) => addressOf(from, '*'));
    const ofTenants = (catalog.identities ?? []).flatMap(addressesUnder);
    this.#addresses = [...new Set([...ofCatalog, ...ofTenants])];
    const arns = identities.map(({ stack, env: { region, account } }) =>
      stack.formatArn({ service: 'ses', region, account, resource: 'identity', resourceName: '*' }),
    );
    this.#anyIdentity = [...new Set(arns)];
    // One whose name is known only at deploy may cover anything.
    if (catalog.identities?.length === identities.length) checkCovered(catalog);
  }

  /** AWS does not say whether a mail with attachments counts as raw, so both are allowed for it. */
  grant(worker: Worker, configurationSetArn: string, withAttachments: boolean): void {
    const actions = withAttachments ? ['ses:SendEmail', 'ses:SendRawEmail'] : ['ses:SendEmail'];
    worker.allow(actions, this.#anyIdentity, {
      StringLike: { 'ses:FromAddress': this.#addresses },
    });
    worker.allow(actions, [configurationSetArn]);
    for (const arn of this.#anyIdentity) {
      worker.acknowledgeWildcard(
        arn,
        "In the SES sandbox, the recipient's identity is checked too. A condition pins the sender.",
      );
    }
  }
}

/** IAM's patterns for all that `identityCovers` allows. */
function addressesUnder(identity: string): string[] {
  if (identity.includes('@')) return [identity, identity.replace('@', '+*@')];
  return [`*@${identity.toLowerCase()}`, `*@*.${identity.toLowerCase()}`];
}

function checkCovered(catalog: CompiledCatalog): void {
  const uncovered = catalog.types.find(({ from }) => !maySendFrom(catalog, addressOf(from, '*')));
  if (!uncovered) return;
  throw new Error(
    `The catalog sends ${uncovered.name} from ${addressOf(uncovered.from, '*')}, ` +
      `which the SES identity ${catalog.identities?.join(' or ')} does not cover. ` +
      'Change its "from" or the identity.',
  );
}

/** The identity's domain or address, unless that is known only at deploy. */
export function nameAtSynth(identity: IEmailIdentity): string | undefined {
  if (!Token.isUnresolved(identity.emailIdentityName)) return identity.emailIdentityName;
  // An identity that the app creates has a token for its name, but its resource has the text.
  const resource = identity.node.defaultChild as { emailIdentity?: string } | undefined;
  const written = resource?.emailIdentity;
  return Token.isUnresolved(written) ? undefined : written;
}
