import { Token } from 'aws-cdk-lib';
import type { IEmailIdentity } from 'aws-cdk-lib/aws-ses';
import { bareAddress } from '../../base/address.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Worker } from './worker.ts';

/** The addresses that the catalog sends from, and the right to send from them. */
export class Senders {
  readonly #addresses: string[];
  readonly #anyIdentity: string;

  constructor(catalog: CompiledCatalog, identity: IEmailIdentity) {
    this.#addresses = [...new Set(catalog.types.map(({ from }) => bareAddress(from) ?? from))];
    const { region, account } = identity.env;
    this.#anyIdentity = identity.stack.formatArn({
      service: 'ses',
      region,
      account,
      resource: 'identity',
      resourceName: '*',
    });

    const name = identity.emailIdentityName;
    const written = Token.isUnresolved(name)
      ? (identity.node.defaultChild as { emailIdentity?: string } | undefined)?.emailIdentity
      : name;
    const stray =
      written &&
      !Token.isUnresolved(written) &&
      this.#addresses.find((address) => !covers(written, address));
    if (stray)
      throw new Error(
        `The catalog sends from ${stray}, which the SES identity ${written} does not cover. Change the catalog's "from" or the identity.`,
      );
  }

  /** AWS does not say whether a mail with attachments counts as raw, so for those both actions are allowed. */
  grant(worker: Worker, configurationSetArn: string, withAttachments: boolean): void {
    const actions = withAttachments ? ['ses:SendEmail', 'ses:SendRawEmail'] : ['ses:SendEmail'];
    worker.allow(actions, [this.#anyIdentity], {
      StringEquals: { 'ses:FromAddress': this.#addresses },
    });
    worker.allow(actions, [configurationSetArn]);
    worker.excuseWildcard(
      this.#anyIdentity,
      "In the SES sandbox, the recipient's identity is checked too. A condition pins the sender.",
    );
  }
}

/** A domain identity covers its subdomains. An address identity is case-sensitive. */
function covers(identity: string, address: string): boolean {
  const domain = identity.toLowerCase();
  return identity.includes('@')
    ? identity === address.replace(/\+[^@]*@/, '@') || identity === address
    : address.endsWith(`@${domain}`) || address.endsWith(`.${domain}`);
}
