import type { Type } from './compiled.ts';
import { DEFAULTS, PATIENT_RETRIES } from './defaults.ts';

/** An outcome on its way to a webhook is a notification too, with the same retries, evidence and replay. No catalog can have this name. */
export const OUTCOME_TYPE: Type = {
  name: 'postroom:outcome',
  event: '',
  class: 'transactional',
  expiresAfter: DEFAULTS.transactional.expiresAfter,
  retainFor: DEFAULTS.security.retainFor,
  cancelOn: [],
  mayFollow: [],
  needsApproval: false,
  from: '',
  channels: {
    webhook: { templates: { json: '{{ data.json }}' }, locales: {}, retries: PATIENT_RETRIES },
  },
  policyVersion: '1',
  templateVersion: '1',
};
