import { check } from '../../base/problem.ts';
import { Id } from '../../core/people/user.ts';
import { notFound, type Reply, type Request, refuse } from '../runtime/http.ts';

type Subroute = (id: string, request: Request, last: string) => Promise<Reply>;

/** An id may hold slashes, so the API gives us the whole rest of the path, and the first ending that fits decides. `*` is one last step. */
export const subroutes =
  (idName: string, routes: Record<string, Subroute>) =>
  async (request: Request): Promise<Reply> => {
    const path = request.pathParameters?.path ?? '';
    const last = path.slice(path.lastIndexOf('/') + 1);
    const endings = Object.entries(routes).map(
      ([suffix, one]) => [suffix.replace('*', () => last), one] as const,
    );
    const [ending = '', answer] = endings.find(([suffix]) => path.endsWith(suffix)) ?? [];
    if (!answer) return notFound('route');
    const id = check(Id, path.slice(0, path.length - ending.length), idName);
    return id.problem ? refuse(id.problem) : answer(id.value, request, last);
  };
