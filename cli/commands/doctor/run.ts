import { type OperateOptions, PARTLY_FAILED, show, table } from '../../terminal/output.ts';
import { examine } from './examine.ts';
import { LEVELS } from './finding.ts';

export interface DoctorOptions extends OperateOptions {
  dns?: string;
}

export async function runDoctor(options: DoctorOptions): Promise<void> {
  const findings = await examine(options);
  const counts = Object.fromEntries(
    LEVELS.map((level) => [level, findings.filter((one) => one.level === level).length]),
  );
  const rows = findings.flatMap(({ level, check, subject, detail, cure }) => [
    [level, check, subject ? `${subject}: ${detail}` : detail],
    ...(cure?.split('\n') ?? []).map((step) => ['', '', `→ ${step}`]),
  ]);
  const totals = LEVELS.map((level) => `${counts[level]} ${level}`).join(', ');
  show(options, { counts, findings }, [...table(rows), '', `${totals}.`]);
  if (counts.fail || counts.unknown) process.exitCode = PARTLY_FAILED;
}
