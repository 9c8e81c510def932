import { join } from 'node:path';
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import type { HomeAssistant } from '../../dev/stack/home-assistant.ts';
import { startStack } from '../../dev/stack/stack.ts';
import { startNginx } from '../stack/nginx.ts';
import { Panel } from './panel.ts';
import { signedInState } from './signed-in.ts';

/** Not localhost, which browsers treat as secure: on a LAN the clipboard and `crypto.randomUUID` are missing. */
const HOST = 'homeassistant.test';
const PATIENCE_MS = 60_000;

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

interface Visit extends BrowserContextOptions {
  path?: string;
  /** Whose token the browser holds. With `nobody`, Home Assistant asks for a password. */
  as?: 'admin' | 'member' | 'nobody';
  /** Another origin that the page may go to, which the test plays with `page.route`. */
  elsewhere?: string;
}

/** Fails the test if the page throws in the panel's code or asks anything of another origin. */
function supervise(page: Page, origins: (string | undefined)[]): void {
  const faults: string[] = [];
  page.context().on('request', (request) => {
    if (!origins.includes(new URL(request.url()).origin)) faults.push(`Outside request: ${request.url()}`);
  });
  page.on('pageerror', ({ stack }) => stack?.includes('/codex_bridge') && faults.push(stack));
  onTestFinished(async () => {
    await page.context().close();
    expect(faults).toEqual([]);
  });
}

/** One stack and one Chromium for a whole test file. Each `open` is a fresh browser profile that lasts for one test. */
export async function browserForFile(options?: Parameters<typeof startStack>[0]) {
  const stack = await startStack(options);
  afterAll(stack.stop);
  return { ...stack, open: await chromiumForFile(stack.ha) };
}

/** The same, with the browser behind nginx and its default limits. */
export async function proxiedBrowserForFile() {
  const stack = await startStack();
  afterAll(stack.stop);
  const nginx = await startNginx(join(stack.dir, 'nginx'), stack.ha.url);
  afterAll(nginx.stop);
  return { ...stack, nginx, open: await chromiumForFile({ ...stack.ha, url: nginx.url }) };
}

/** Gives `open` for a Home Assistant that the test started itself. */
export async function chromiumForFile(ha: HomeAssistant) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: [`--host-resolver-rules=MAP ${HOST} 127.0.0.1`, '--no-proxy-server'],
  });
  afterAll(() => browser.close());
  const origin = `http://${HOST}:${new URL(ha.url).port}`;

  async function open({ path = '/codex', as = 'admin', elsewhere, ...context }: Visit = {}): Promise<Panel> {
    const token = as === 'admin' ? ha.adminToken : ha.userToken;
    const profile = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      storageState: as === 'nobody' ? undefined : signedInState(origin, token),
      ...context,
    });
    profile.setDefaultTimeout(PATIENCE_MS);
    const page = await profile.newPage();
    supervise(page, [origin, elsewhere]);
    await page.goto(origin + path);
    return new Panel(page);
  }

  return open;
}
