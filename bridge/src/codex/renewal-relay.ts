// A refresh token is good once, and Codex hangs up on its own renewal when the task that began it ends, as on Stop.
// The new tokens would be lost, and the sign-in with them. So Codex renews through the Bridge, which sees it through.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../contract/log.ts';
import { dropDrafts, replacePrivateFile } from '../files/private.ts';

const TOKENS = ['id_token', 'access_token', 'refresh_token'] as const;
const TIMEOUT_MS = 60_000;
/** Codex gets this long to save an answer itself, since it drops one if the file has changed meanwhile. */
const SAVE_AFTER_MS = 2000;
/** With the rest of a stop, this fits into the 30 s that the Supervisor allows. */
const SETTLE_WAIT_MS = 10_000;
/** Node's own is too short for a slow link, and would pass over the only address that works. */
const ADDRESS_TIMEOUT_MS = 3000;

type Headers = IncomingMessage['headers'];
type Tokens = Partial<Record<(typeof TOKENS)[number], string>>;

interface Answer {
  status: number;
  headers: Headers;
  body: Buffer | string;
}

const UNREACHABLE: Answer = { status: 502, headers: {}, body: '' };

async function forward(url: URL, sent: Headers, body: Buffer, signal: AbortSignal): Promise<Answer> {
  const { request } = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
  const headers = { ...sent, host: url.host, 'accept-encoding': 'identity' };
  const { getCACertificates } = process.getBuiltinModule('node:tls');
  // Codex trusts the machine's authorities, so a sign-in that it made must be renewable with them.
  const ca = [...getCACertificates('default'), ...getCACertificates('system')];
  const connection = { agent: false, ca, rejectUnauthorized: true, autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT_MS };
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method: 'POST', headers, signal, ...connection }, resolve)
      .on('error', reject)
      .end(body);
  });
  return { status: reply.statusCode ?? UNREACHABLE.status, headers: reply.headers, body: await buffer(reply) };
}

function tokensIn({ status, body }: Answer): Tokens | undefined {
  try {
    return status === 200 ? JSON.parse(body.toString()) : undefined;
  } catch {
    return undefined;
  }
}

/** Writes what Codex would, unless Codex has, or the person has signed out or in again. */
function save(signInFile: string, spent: string, issued: Tokens): void {
  try {
    const saved = JSON.parse(readFileSync(signInFile, 'utf8'));
    if (saved.tokens.refresh_token !== spent) return;
    for (const name of TOKENS) saved.tokens[name] = issued[name] ?? saved.tokens[name];
    replacePrivateFile(signInFile, JSON.stringify({ ...saved, last_refresh: new Date().toISOString() }));
  } catch {
    // The file has gone or the disk is full. Codex still gets the answer when it next asks.
  }
}

export type RenewalRelay = Awaited<ReturnType<typeof openRenewalRelay>>;

/** Listens on loopback for Codex's renewals, at an address that only Codex is told. */
export async function openRenewalRelay(tokenUrl: string, signInFile: string) {
  dropDrafts(signInFile);
  const path = `/${randomUUID()}`;
  const closing = new AbortController();
  /** By the refresh token that they spend: those under way, and the last that spent one. */
  const renewals = new Map<string, Promise<Answer>>();
  let last: { spent: string; issued: Tokens } | undefined;
  const saveLast = () => last && save(signInFile, last.spent, last.issued);
  let saving: NodeJS.Timeout | undefined;
  let log: Log | undefined;

  async function renew(token: string, headers: Headers, body: Buffer): Promise<Answer> {
    const signal = AbortSignal.any([closing.signal, AbortSignal.timeout(TIMEOUT_MS)]);
    const answer = await forward(new URL(tokenUrl), headers, body, signal).catch(({ code }) => {
      log?.warn({ code }, 'OpenAI could not be reached to renew the sign-in');
      return UNREACHABLE;
    });
    const issued = tokensIn(answer);
    if (!issued?.refresh_token || issued.refresh_token === token) {
      // Nothing was spent, so asking again must reach OpenAI.
      renewals.delete(token);
      return answer;
    }
    if (last) renewals.delete(last.spent);
    last = { spent: token, issued };
    clearTimeout(saving);
    saving = setTimeout(saveLast, SAVE_AFTER_MS);
    return answer;
  }

  async function answerTo(request: IncomingMessage): Promise<Answer> {
    if (request.url !== path) return { status: 404, headers: {}, body: '' };
    const body = await buffer(request);
    const token: string = JSON.parse(body.toString()).refresh_token;
    const renewal = renewals.get(token) ?? renew(token, request.headers, body);
    renewals.set(token, renewal);
    return renewal;
  }

  /** Leaves the newest tokens in the file, and none here. A sign-out then revokes them, and no late save undoes it. */
  async function settle(): Promise<void> {
    await Promise.race([Promise.all(renewals.values()), sleep(SETTLE_WAIT_MS, undefined, { ref: false })]);
    clearTimeout(saving);
    saveLast();
    if (last) renewals.delete(last.spent);
    last = undefined;
  }

  const server = process.getBuiltinModule('node:http').createServer((request, response) => {
    answerTo(request)
      .then(({ status, headers, body }) => response.writeHead(status, headers).end(body))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    settle,
    /** The log is opened after Codex has started. */
    logTo(opened: Log) {
      log = opened;
    },
    async close() {
      server.close();
      server.closeAllConnections();
      await settle();
      closing.abort();
    },
  };
}
