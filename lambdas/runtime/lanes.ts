import { CLASSES, type Class } from '../contract/classes.ts';
import { env } from './environment.ts';

/** Reads one setting of every lane, such as `SECURITY_LANE_QUEUE`. */
export const perLane = <T>(setting: string, wrap: (value: string) => T): Record<Class, T> =>
  Object.fromEntries(CLASSES.map((klass) => [klass, wrap(env(`${klass.toUpperCase()}_LANE_${setting}`))])) as Record<Class, T>;
