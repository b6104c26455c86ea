import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
if (!executablePath)
  console.warn('Skipping the browser tests: chromium is not on PATH, and CHROMIUM is not set.');

export const launchChromium = () =>
  chromium.launch({
    executablePath,
    args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'],
  });

export const AXE = readFileSync(
  createRequire(import.meta.url).resolve('axe-core/axe.min.js'),
  'utf8',
);
