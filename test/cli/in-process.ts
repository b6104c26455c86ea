import { jest } from '@jest/globals';

/**
 * Runs a command without the half second that a new process takes. A thrown error is the exit
 * status 1.
 */
export async function runCommand(make, ...args) {
  const lines = [];
  const spies = ['log', 'error'].map((name) =>
    jest.spyOn(console, name).mockImplementation((line) => lines.push(line)),
  );
  try {
    await make().parseAsync(args, { from: 'user' });
    return { code: process.exitCode ?? 0, text: lines.join('\n') };
  } catch (error) {
    return { code: 1, text: [...lines, error.message].join('\n') };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}
