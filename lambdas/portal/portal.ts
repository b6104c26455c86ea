import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { type Reply, type Request, rawBody } from '../runtime/http.ts';
import { logFault } from '../runtime/log.ts';
import type { SigningSecret } from '../runtime/secret.ts';
import { readLink } from '../tokens/links.ts';
import { html, type Page, show } from './layout.ts';
import type { Visit } from './visit.ts';
import { chooseLanguage, LANGUAGES } from './words.ts';

export interface PortalNeeds {
  catalog: CompiledCatalog;
  ledger: Ledger;
  secret: SigningSecret;
}

const MAX_FORM_BYTES = 64 * 1024;

/** Whatever happens, the visitor gets a page. */
export async function serve(
  { catalog, ledger, secret }: PortalNeeds,
  request: Request,
  answer: (visit: Visit) => Promise<Page>,
): Promise<Reply> {
  const token = request.pathParameters?.token ?? '';
  const languageFor = (locale?: string): Visit['language'] =>
    chooseLanguage(request.queryStringParameters?.lang, locale, request.headers['accept-language']);
  const plain = (status: number, what: 'badLink' | 'trouble'): Reply => {
    const { words } = LANGUAGES[languageFor()];
    return show(
      { status, title: words[what], body: html`<p>${words[`${what}Explained`]}</p>` },
      languageFor(),
      catalog.sender,
    );
  };
  try {
    const link = await readLink(token, secret);
    if (!link) return plain(404, 'badLink');
    const body = rawBody(request);
    if (body.length > MAX_FORM_BYTES) return plain(413, 'trouble');
    const language = languageFor(link.locale);
    const visit = {
      ledger,
      catalog,
      link,
      token,
      language,
      words: LANGUAGES[language].words,
      form: new URLSearchParams(body.toString()),
    };
    return show(await answer(visit), language, catalog.sender);
  } catch (error) {
    logFault('A page failed', error, { route: request.routeKey });
    return plain(503, 'trouble');
  }
}
