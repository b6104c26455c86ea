import { misfitOf } from '../../core/writing/tenant.ts';

test.each([
  ['a.png', 'b.png', undefined],
  [7, 'seven', undefined],
  [false, true, undefined],
  [{ any: ['thing'] }, null, undefined],
  [{ ink: 'red', more: 1 }, { ink: 'black' }, undefined],
  [[], [{ url: 'a' }], undefined],
  [{ url: 'a.png' }, 'b.png', 'data.x must be text'],
  ['no', false, 'data.x must be true or false'],
  ['seven', 7, 'data.x must be a number'],
  [{ paper: 'white' }, { ink: 'black' }, 'data.x.ink must be text'],
  [{ ink: null }, { ink: 'black' }, 'data.x.ink must be text'],
  [[{ url: 'b' }, 'c'], [{ url: 'a' }], 'data.x[1] must be an object'],
])("a tenant's %j, where the catalog has %j", (given, usual, cause) => {
  expect(misfitOf(given, usual, 'data.x')?.detail.split(',')[0]).toBe(cause);
});
