import { join } from 'node:path';

/** This file is one folder deep in the checkout, and so is each bundle that holds it. */
export const PACKAGE_ROOT = join(import.meta.dirname, '..');
