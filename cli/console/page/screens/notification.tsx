import type { VNode } from 'preact';
import type { Evidence } from '../../../../core/api/replies.ts';
import type { Story } from '../../../../core/explain/story.ts';
import {
  ActionsOn,
  loadStory,
  MessagePreview,
  NoSuchNotification,
  recipientOf,
} from '../evidence.tsx';
import { Live } from '../live.tsx';
import { Card, Facts, Heading, Link, Note, Pill, Time, toneOf } from '../parts.tsx';
import type { NewQuery, ScreenProps } from '../route.ts';
import { titled } from '../words.ts';

const code = (text: string | null): VNode | null => (text ? <code>{text}</code> : null);

const link = (text: string | null, to: string, query: NewQuery): VNode | null =>
  text ? (
    <Link to={to} query={query}>
      {text}
    </Link>
  ) : null;

function Record(one: Evidence): VNode {
  const { tenant, source_event_id: eventId } = one;
  const facts = {
    Id: code(one.notification_id),
    Event: (
      <>
        {one.source_event} {link(eventId, 'search', { q: eventId, tenant })}
      </>
    ),
    User: link(one.user_id, 'search', { q: one.user_id }),
    Tenant: link(tenant, 'tenants', { id: tenant }),
    List: link(one.list, 'lists', { list: one.list, tenant }),
    Campaign: link(one.campaign, 'campaigns', { id: one.campaign, tenant }),
    Device: code(one.device_id),
    'Dedup key': code(one.dedup_key),
    Basis: code(one.preference_basis),
    Policy: code(one.policy_version),
    Template: code(`${one.template_key} ${one.template_version}`),
    Provider: one.provider,
    'Message id': code(one.provider_message_id),
    'Next look': one.due_at && <Time at={one.due_at} />,
    Expires: <Time at={one.expires_at} />,
  };
  return <Facts of={facts} />;
}

const Timeline = ({ steps }: Story): VNode => (
  <ol class="timeline">
    {steps.map(({ at, kind, text }) => (
      <li>
        <Note>
          <b>{titled(kind)}</b>
          <Time at={at} />
        </Note>
        {text}
      </li>
    ))}
  </ol>
);

const Told = (story: Evidence & Story): VNode => (
  <>
    <Heading
      title={
        <>
          {story.type} <Pill of={story.status} />
        </>
      }
      about={`${titled(story.class)}, by ${story.channel}, to ${recipientOf(story)}`}
    >
      <ActionsOn evidence={story} />
    </Heading>
    <p class={`banner ${toneOf(story.status)}`}>{story.summary}</p>
    <div class="pair">
      <div class="stack">
        <Card title="Timeline">
          <Timeline {...story} />
        </Card>
        <Card title="Record">
          <Record {...story} />
        </Card>
      </div>
      <Card title="Preview, as it would go now">
        <MessagePreview id={story.notification_id} />
      </Card>
    </div>
  </>
);

export const Notification = ({ query: { id } }: ScreenProps): VNode => (
  <Live of={id} load={async () => (id ? loadStory(id) : undefined)}>
    {(story) =>
      story ? (
        <Told {...story} />
      ) : (
        <>
          <Heading title="Notification" about={id} />
          <NoSuchNotification />
        </>
      )
    }
  </Live>
);
