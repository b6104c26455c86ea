import type { VNode } from 'preact';
import type { Evidence, Page } from '../../../../core/api/replies.ts';
import { STATUSES } from '../../../../core/notification/model.ts';
import { type Found, find } from '../../../commands/explain/find.ts';
import {
  AFTER_REFUSAL,
  cancelNote,
  duplicateNote,
  problemWording,
  rejectionInWords,
  removalInWords,
  suppressionInWords,
  whyNoNotification,
} from '../../../commands/explain/findings.ts';
import { api, fullPage, PAGE_SIZE } from '../api.ts';
import { recipientOf } from '../evidence.tsx';
import { Field, Filters } from '../forms.tsx';
import { Live } from '../live.tsx';
import {
  Card,
  Empty,
  ErrorBox,
  Heading,
  Link,
  Note,
  PagedTable,
  Pill,
  Table,
  Time,
} from '../parts.tsx';
import type { ScreenProps } from '../route.ts';
import { number, spaced } from '../words.ts';

const SHORTCUT_STATUSES = ['failed', 'unconfirmed', 'bounced', 'complained', 'deferred', 'skipped'];

const WHY_NOTHING =
  'Ids and addresses must be whole, and a phone number must begin with +. ' +
  'An event or a campaign in a tenant needs its tenant. ' +
  'An event that was sent a moment ago may not be in yet.';

const Results = ({ page }: { page: Page<Evidence> }): VNode => (
  <PagedTable
    name="Notifications"
    page={page}
    none={<Empty title="Nothing matches" about={WHY_NOTHING} />}
    idOf={(one) => one.notification_id}
    columns={{
      Notification: (one) => (
        <>
          <Link to="notification" query={{ id: one.notification_id }}>
            {one.type}
          </Link>
          <Note>
            {one.class} · {one.channel}
          </Note>
        </>
      ),
      Status: ({ status, reason }) => (
        <>
          <Pill of={status} />
          {reason && <Note>{spaced(reason)}</Note>}
        </>
      ),
      Recipient: (one) => (
        <>
          {recipientOf(one)}
          {one.address && one.user_id && <Note>user {one.user_id}</Note>}
        </>
      ),
      Event: (one) => (
        <>
          {one.source_event_id}
          {one.tenant && <Note>tenant {one.tenant}</Note>}
          {one.campaign && <Note>campaign {one.campaign}</Note>}
        </>
      ),
      Created: ({ created_at }) => <Time at={created_at} />,
    }}
  />
);

const FanOut = ({ lists, tenant }: Pick<Found, 'lists'> & { tenant?: string }): VNode => (
  <Card title="The event's fan-out">
    <Table
      name="Lists"
      items={lists}
      idOf={({ list }) => list}
      columns={{
        List: ({ list }) => (
          <Link to="lists" query={{ list, tenant }}>
            {list}
          </Link>
        ),
        'Members found': ({ members }) => number(members),
        Progress: ({ done }) =>
          done ? <Pill of="done" tone="good" /> : <Pill of="under way" tone="busy" />,
      }}
    />
  </Card>
);

const detailsOf = (problems: { detail: string }[], advice: string): string =>
  [...problems.map(({ detail }) => detail), advice].join('\n');

/** What is known of the event or the person, apart from their notifications. */
function Findings({ found, query }: ScreenProps & { found: Found }): VNode {
  const { problems, suppression, lists, notifications, matched } = found;
  const { heading, advice } = problemWording(found);
  const duplicate = duplicateNote(found);
  const cancels = cancelNote(found);
  const madeNothing =
    matched.includes('event') &&
    problems.length + notifications.length === 0 &&
    !query.status &&
    !query.campaign;
  return (
    <>
      {duplicate && <p class="banner">{duplicate}</p>}
      {problems.length > 0 && <ErrorBox title={heading} detail={detailsOf(problems, advice)} />}
      {madeNothing && <p class="banner">{whyNoNotification(found)}</p>}
      {cancels && <p class="banner">{cancels}</p>}
      {found.rejections.map((one) => (
        <ErrorBox
          key={one.at + one.event_id}
          title={rejectionInWords(one)}
          detail={detailsOf(one.problems, AFTER_REFUSAL)}
        />
      ))}
      {suppression && (
        <p class="banner">
          {suppressionInWords(suppression)}{' '}
          <Link to="suppressions" query={{ address: suppression.address ?? query.q }}>
            Open
          </Link>
        </p>
      )}
      {found.suppression_removals.map((one) => (
        <p key={one.at} class="banner plain">
          {removalInWords(one)}
        </p>
      ))}
      {lists.length > 0 && <FanOut lists={lists} tenant={query.tenant} />}
    </>
  );
}

function ByText({ text, query }: ScreenProps & { text: string }): VNode {
  const { status, tenant, campaign, cursor } = query;
  // `find` merges several lists, so this cursor is the count of results on earlier pages.
  const start = Math.max(0, Number(cursor) || 0);
  const end = start + PAGE_SIZE;
  return (
    <Live of={query} load={() => find(api, text, end, { status, tenant, campaign })}>
      {(found) => {
        const page = {
          items: found.notifications.slice(start),
          next_cursor: found.more ? `${end}` : null,
        };
        const isTold = found.matched.length > 0 && page.items.length === 0 && !status && !campaign;
        return (
          <>
            <Findings found={found} query={query} />
            {!isTold && <Results page={page} />}
          </>
        );
      }}
    </Live>
  );
}

function Answer({ query }: ScreenProps): VNode {
  const { q, status, tenant, campaign, cursor } = query;
  if (q) return <ByText text={q} query={query} />;
  if (status || tenant || campaign) {
    const load = (): Promise<Page<Evidence>> =>
      fullPage(cursor, (paging) =>
        api.call('GET /v1/notifications', { query: { status, tenant, campaign, ...paging } }),
      );
    // It may read much of the table, so it is not polled.
    return (
      <Live of={query} every="never" load={load}>
        {(page) => <Results page={page} />}
      </Live>
    );
  }
  return (
    <Empty
      title="Why did it go, or why not?"
      about="Paste whatever you have, or begin with the latest that were:"
    >
      {SHORTCUT_STATUSES.map((one) => (
        <Link key={one} button to="search" query={{ status: one }}>
          {one}
        </Link>
      ))}
    </Empty>
  );
}

export const Search = ({ query }: ScreenProps): VNode => (
  <>
    <Heading title="Search" about="Find any notification, and read its story." />
    <Filters verb="Search">
      <Field
        wide
        label="Notification id, event id, user id or address"
        name="q"
        placeholder="customer@example.com"
      />
      <Field label="Status" name="status" options={STATUSES} placeholder="any" />
      <Field label="Tenant" name="tenant" placeholder="if it has one" />
      <Field label="Campaign" name="campaign" placeholder="any" />
    </Filters>
    <Answer query={query} />
  </>
);
