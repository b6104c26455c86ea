import { ApiMapping, DomainName } from 'aws-cdk-lib/aws-apigatewayv2';
import type { ICertificate } from 'aws-cdk-lib/aws-certificatemanager';
import { ARecord, type IHostedZone, RecordTarget } from 'aws-cdk-lib/aws-route53';
import { ApiGatewayv2DomainProperties } from 'aws-cdk-lib/aws-route53-targets';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { PREFLIGHT_ROUTES, routeKeysFor } from '../../core/api/routes.ts';
import { type CompiledCatalog, usesChannel } from '../../core/catalog/compiled.ts';
import type { Api } from './api.ts';
import type { Ledger } from './ledger.ts';
import { generateSecret } from './secret.ts';
import { Worker } from './worker.ts';

export interface LinkDomain {
  /** Such as `mail.example.com`. */
  readonly name: string;
  /** For that name, in the stack's region. */
  readonly certificate: ICertificate;
  /** Where to make the DNS record. Without it, point a CNAME at `domainTarget` yourself. */
  readonly hostedZone?: IHostedZone;
}

interface PortalProps {
  catalog: CompiledCatalog;
  ledger: Ledger;
  api: Api;
  domain?: LinkDomain;
}

/** The unsubscribe and preference pages, and the key to the links that lead there. */
export class Portal extends Construct {
  readonly domainTarget?: string;
  readonly #secret: ISecret;
  readonly #base: string;

  constructor(scope: Construct, id: string, { catalog, ledger, api, domain }: PortalProps) {
    super(scope, id);
    this.#secret = generateSecret(
      this,
      'LinksSecret',
      'Seals the links in mail. Rotating it twice breaks every link sent before',
      'Links in old mail must keep working.',
    );
    const worker = new Worker(this, 'Worker', { bundle: 'portal', seconds: 15, catalog });
    worker.readsSecret('LINKS_SECRET', this.#secret);
    ledger.open(worker, ['BatchGetItem', 'PutItem']);
    ledger.openIndexes(worker, ['Query'], ['user']);
    api.addOpenRoutes(
      routeKeysFor('link'),
      worker,
      'The token in the path is the credential: RFC 8058 allows no other.',
    );
    if (usesChannel(catalog, 'inbox')) {
      ledger.open(worker, ['Query', 'UpdateItem', 'DeleteItem']);
      api.addOpenRoutes(
        [...routeKeysFor('token'), ...PREFLIGHT_ROUTES],
        worker,
        "The function checks the user's token. A CORS preflight carries none.",
      );
      api.issueTokens(this.#secret);
    }

    // The API's own address stays in service, for links that were sent before the domain was set.
    this.#base = domain ? `https://${domain.name}` : api.http.apiEndpoint;
    if (!domain) return;
    const domainName = new DomainName(this, 'Domain', {
      domainName: domain.name,
      certificate: domain.certificate,
    });
    new ApiMapping(this, 'Mapping', { api: api.http, domainName, stage: api.stage });
    this.domainTarget = domainName.regionalDomainName;
    const target = RecordTarget.fromAlias(
      new ApiGatewayv2DomainProperties(
        domainName.regionalDomainName,
        domainName.regionalHostedZoneId,
      ),
    );
    if (domain.hostedZone)
      new ARecord(this, 'Record', { zone: domain.hostedZone, recordName: domain.name, target });
  }

  /** Lets a function put links in mail. */
  lendLinks(worker: Worker): void {
    worker.addEnvironment('LINK_BASE', this.#base);
    worker.readsSecret('LINKS_SECRET', this.#secret);
  }
}
