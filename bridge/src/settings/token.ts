import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { Refusal } from '../contract/refusal.ts';
import { readText, unlessMissing } from '../files/confined.ts';
import { replacePrivateFile } from '../files/private.ts';

/** Reads the Bridge's token, making one on the first start. */
export async function loadToken(path: string): Promise<string> {
  const stored = (await readText(dirname(path), basename(path)).catch(unlessMissing))?.trim();
  if (stored === undefined) {
    const token = randomBytes(32).toString('base64url');
    replacePrivateFile(path, `${token}\n`);
    return token;
  }
  if (!/^[\x21-\x7e]{32,512}$/.test(stored)) {
    const rule = 'must hold 32 to 512 ASCII characters and no spaces';
    throw new Refusal(500, 'token_invalid', `${path} ${rule}. Delete it to get a new token.`);
  }
  chmodSync(path, 0o600);
  return stored;
}
