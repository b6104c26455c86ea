import { Token } from 'aws-cdk-lib';
import type { IEmailIdentity } from 'aws-cdk-lib/aws-ses';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { addressOf } from '../../core/writing/sender.ts';
import type { Worker } from './worker.ts';

/** The addresses that the catalog sends from, and the right to send from them. */
export class Senders {
  /** With * for whatever a template fills in. */
  readonly #addresses: string[];
  readonly #anyIdentity: string;

  constructor(catalog: CompiledCatalog, identity: IEmailIdentity) {
    this.#addresses = [...new Set(catalog.types.map(({ from }) => addressOf(from, '*')))];
    const { region, account } = identity.env;
    this.#anyIdentity = identity.stack.formatArn({
      service: 'ses',
      region,
      account,
      resource: 'identity',
      resourceName: '*',
    });
    checkCovered(catalog, identity);
  }

  /** AWS does not say whether a mail with attachments counts as raw, so both are allowed for it. */
  grant(worker: Worker, configurationSetArn: string, withAttachments: boolean): void {
    const actions = withAttachments ? ['ses:SendEmail', 'ses:SendRawEmail'] : ['ses:SendEmail'];
    const hasPattern = this.#addresses.some((address) => address.includes('*'));
    worker.allow(actions, [this.#anyIdentity], {
      [hasPattern ? 'StringLike' : 'StringEquals']: { 'ses:FromAddress': this.#addresses },
    });
    worker.allow(actions, [configurationSetArn]);
    worker.acknowledgeWildcard(
      this.#anyIdentity,
      "In the SES sandbox, the recipient's identity is checked too. A condition pins the sender.",
    );
  }
}

function checkCovered({ types }: CompiledCatalog, identity: IEmailIdentity): void {
  const name = nameAtSynth(identity);
  if (!name) return;
  const uncovered = types.find(({ from }) => !covers(name, addressOf(from, '*')));
  if (uncovered) {
    throw new Error(
      `The catalog sends ${uncovered.name} from ${addressOf(uncovered.from, '*')}, ` +
        `which the SES identity ${name} does not cover. Change its "from" or the identity.`,
    );
  }
}

/** The identity's domain or address, unless that is known only at deploy. */
function nameAtSynth(identity: IEmailIdentity): string | undefined {
  if (!Token.isUnresolved(identity.emailIdentityName)) return identity.emailIdentityName;
  // An identity that the app creates has a token for its name, but its resource has the text.
  const resource = identity.node.defaultChild as { emailIdentity?: string } | undefined;
  const written = resource?.emailIdentity;
  return Token.isUnresolved(written) ? undefined : written;
}

/** A domain identity covers its subdomains. An address identity is case-sensitive. */
function covers(identity: string, address: string): boolean {
  if (identity.includes('@')) {
    const withoutPlusTag = address.replace(/\+[^@]*@/, '@');
    return identity === address || identity === withoutPlusTag;
  }
  const domain = identity.toLowerCase();
  return address.endsWith(`@${domain}`) || address.endsWith(`.${domain}`);
}
