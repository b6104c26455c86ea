import type { Context, SQSEvent } from 'aws-lambda';
import type { Class } from '../contract/classes.ts';
import type { LaneMessage } from '../contract/notification.ts';
import { openLedger } from '../ledger/ledger.ts';
import { receivesOf, Source } from '../runtime/batch.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { SigningSecret } from '../runtime/secret.ts';
import { emailChannel } from './channels/email.ts';
import { deliver } from './deliver.ts';
import { Gate } from './gate.ts';

const lane = env('LANE') as Class;
const source = new Source();
const catalog = loadCatalog();
const ledger = openLedger(env('TABLE'));
const channel = emailChannel(env('CONFIGURATION_SET'), ledger.deployment);

const links = { base: env('LINK_BASE'), secret: new SigningSecret(env('LINKS_SECRET')) };
const allowRecipients: string[] | undefined = JSON.parse(env('ALLOW_RECIPIENTS')) ?? undefined;

export const handler = handle(async (event: SQSEvent, context: Context) => {
  const gate = new Gate(ledger, lane);
  const timeLeft = (): number => context.getRemainingTimeInMillis();
  const response = await source.each(event, context, async (record) => {
    const { id }: LaneMessage = JSON.parse(record.body);
    return deliver({ catalog, ledger, channel, gate, links, allowRecipients, timeLeft, receives: receivesOf(record) }, id);
  });
  await gate.close();
  return response;
});
