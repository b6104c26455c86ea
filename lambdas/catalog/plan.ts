import { closest, distance } from 'fastest-levenshtein';
import { type Envelope, type Event, type Recipient, readEvent } from '../contract/event.ts';
import type { Content } from '../contract/notification.ts';
import { type Checked, invalid, type Problem } from '../contract/problem.ts';
import type { CompiledCatalog, Type } from './compiled.ts';
import type { TemplateFault } from './liquid.ts';
import { renderKey, renderMail, SAMPLE_USER } from './render.ts';

/** A notification that an event asks for. The ledger decides whether it is new. */
export interface Draft {
  type: Type;
  dedupKey: string;
  content: Content;
  eventId: string;
  campaign?: string;
}

/** With no drafts, the event is rejected. With both, one bad recipient has not stopped the others. */
export interface Plan {
  drafts: Draft[];
  problems: Problem[];
}

export function suggestion(word: string, known: string[]): string {
  const nearest = known.length > 0 && word.length < 256 ? closest(word, known) : '';
  const near = nearest && distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, word.length / 4);
  return near ? ` Did you mean ${nearest}?` : '';
}

/** Checks an event against the catalog. The gateway and intake both ask this, so they cannot disagree. */
export function planEvent(catalog: CompiledCatalog, envelope: Envelope, now: number): Plan {
  const name = envelope['detail-type'];
  const types = catalog.types.filter((type) => type.event === name);
  if (types.length === 0) {
    const hint = suggestion(
      name,
      catalog.types.map((type) => type.event),
    );
    return { drafts: [], problems: [invalid('event_type', `is not an event in the catalog.${hint}`, 'unknown_event_type')] };
  }
  const event = readEvent(envelope);
  if (event.problem) return { drafts: [], problems: [event.problem] };

  const age = now - (event.value.timestamp ?? Date.parse(envelope.time));
  const results = event.value.recipients.flatMap((recipient): Checked<Draft>[] =>
    recipient.problem ? [recipient] : types.map((type) => draft(type, event.value, recipient.value, age)),
  );
  return {
    drafts: results.flatMap((result) => (result.problem ? [] : result.value)),
    problems: results.flatMap((result) => result.problem ?? []),
  };
}

function draft(type: Type, event: Event, { user, data, field }: Recipient, age: number): Checked<Draft> {
  if (age >= type.retainFor) {
    return {
      problem: invalid('timestamp', `is older than ${type.name} is retained, so a repeat could not be recognised`, 'too_old'),
    };
  }
  const refuse = (part: string, fault: TemplateFault, code: string): Checked<Draft> => ({
    problem: {
      status: 422,
      code,
      field: fault.missing ?? 'data',
      detail: `The ${part} of ${type.name} ${fault.cause} (for ${field})`,
    },
  });
  const key = type.dedupKey === undefined ? { text: event.id } : renderKey(type.dedupKey, { user, data }, event.id);
  if (key.fault) return refuse('dedupKey', key.fault, 'invalid_key');

  // Only a user_id can bring a profile, so without one the inline fields are all there will be.
  const { fault } = renderMail(type.email, { data, user: user.user_id ? { ...SAMPLE_USER, ...user } : user }, 'UTC');
  if (fault) return refuse(fault.part, fault, fault.missing ? 'missing_variable' : 'render_error');
  return { value: { type, dedupKey: key.text, content: { user, data }, eventId: event.id, campaign: event.campaign } };
}
