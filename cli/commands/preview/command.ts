import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { ApiError } from '../../../client/connection.ts';
import type { Preview } from '../../../core/api/replies.ts';
import { USUAL_CATALOG } from '../../terminal/catalog-file.ts';
import { apiFor, type OperateOptions, PARTLY, show } from '../../terminal/output.ts';
import { withTarget } from '../../terminal/target.ts';
import type { SampleOptions } from './sample.ts';

type PreviewOptions = OperateOptions & SampleOptions & { out?: string };

const HELP = `
Examples:
  postroom preview order_shipped --locale ko
  postroom preview order_paid --data order.json --out order.html
  postroom preview ntf_… --stack Shop

The unsubscribe and preference links are samples.
Exit status: 0 if it rendered, 2 if the data does not render or the notification is gone, 1 if it could not run.`;

export const previewCommand = (): Command =>
  withTarget(new Command('preview'))
    .description('render a type, a digest or a real notification, and send nothing')
    .argument('<name>', "a type's or digest's name, or a notification's id with --url or --stack")
    .option('--catalog <file>', `a catalog in YAML or JSON (default: ${USUAL_CATALOG})`)
    .option('--channel <channel>', 'which of its channels (default: email, or else the first)')
    .option('--locale <tag>', "the recipient's language, such as ko")
    .option(
      '--data <file>',
      "JSON with the event's data; for a digest, a list of them, newest first (default: the example)",
    )
    .option('--out <file>', 'also write the HTML body to this .html file')
    .option('--json', 'print every part as JSON')
    .addHelpText('after', HELP)
    .action(preview);

async function preview(name: string, options: PreviewOptions): Promise<void> {
  const { out, url, stack } = options;
  if (out !== undefined && !/\.html?$/i.test(out))
    throw new Error(`--out must name an .html file; got ${out}`);
  const message =
    url || stack || /^ntf_[0-9a-f]{16}/.test(name)
      ? await real(name, options)
      : await (await import('./sample.ts')).sample(name, options);
  if (typeof message === 'string') {
    process.exitCode = PARTLY;
    return show(options, { fault: message }, [message]);
  }
  const { parts } = message;
  if (parts.html !== undefined)
    parts.text ??= await (await import('../../../channels/email/plain-text.ts')).textFrom(
      parts.html,
    );
  if (out) {
    if (parts.html === undefined)
      throw new Error(`The ${message.channel} of ${name} has no HTML to write. Leave out --out.`);
    mkdirSync(dirname(out), { recursive: true });
    // A mail states its charset in a header. A file needs the mark, or a browser guesses.
    writeFileSync(out, `\ufeff${parts.html}`);
  }
  const footer = out
    ? `Wrote the HTML to ${out}.`
    : 'It also has an HTML body: write it with --out FILE.html';
  show(options, message, [...linesOf(message), ...(parts.html === undefined ? [] : ['', footer])]);
}

async function real(id: string, options: PreviewOptions): Promise<Preview | string> {
  if (!id.startsWith('ntf_'))
    throw new Error("--url and --stack are for a notification's id. For a type, leave them out.");
  const stray = (['catalog', 'channel', 'locale', 'data'] as const).find(
    (key) => options[key] !== undefined,
  );
  if (stray) throw new Error(`--${stray} is for a type. A notification has its own.`);
  return (await apiFor(options)).previewNotification(id).catch((error: unknown) => {
    if (error instanceof ApiError && (error.code === 'not_found' || error.status === 409))
      return error.message;
    throw error;
  });
}

function linesOf({
  channel,
  from,
  parts: { html: _, text, body = text, ...fields },
  attachments,
}: Preview): string[] {
  const head = Object.entries({
    channel,
    from,
    ...fields,
    attachments: attachments.join(', ') || undefined,
  });
  return [
    ...head.flatMap(([name, value]) => (value == null ? [] : `${name}: ${value}`)),
    ...(body === undefined ? [] : ['', ...body.trimEnd().replaceAll('\t', '    ').split(/\r?\n/)]),
  ];
}
