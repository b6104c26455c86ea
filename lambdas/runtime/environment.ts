export function env(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`The environment variable ${name} is not set`);
  return value;
}

/** A variable that holds JSON. Lambda has no empty ones, so `null` stands for `undefined`. */
export const jsonEnv = <T>(name: string): T => JSON.parse(env(name)) ?? undefined;
