// The policy that Codex fetches for a business, education or enterprise account. It does so at sign-in, at its start
// and every quarter of an hour, and tells nobody. But it saves each one before it uses it.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { Refusal } from '../contract/refusal.ts';
import type { Paths } from '../settings/paths.ts';
import { refusedDefaults, refusedRequirements } from './policy-rules.ts';

const MOST_NAMED = 5;
const WAY_OUT = "Ask the workspace's administrator, or sign out and use another account.";
/** How Codex words a policy that it could not fetch or understand. */
const NOT_LOADED = /cloud config|workspace requirements/i;

const Fragments = z.strictObject({ enterprise_managed: z.array(z.object({ contents: z.string() })) });
const Saved = z.object({
  signed_payload: z.object({ bundle: z.strictObject({ requirements_toml: Fragments, config_toml: Fragments }) }),
});

const fileOf = (paths: Paths) => join(paths.codexHome, 'cloud-config-bundle-cache.json');

function policyRefused(what: string): Refusal {
  const message = `Your ChatGPT workspace's policy ${what}, so the Bridge cannot keep Codex in check and nothing will run.`;
  return new Refusal(503, 'workspace_policy', `${message} ${WAY_OUT}`);
}

/** The refusal for these words of Codex, if they are about the policy. */
export function policyNotLoaded(words: string): Refusal | undefined {
  if (!NOT_LOADED.test(words)) return undefined;
  const message = `Codex could not load your ChatGPT workspace's policy, and keeps trying (${words.slice(-300)}).`;
  return new Refusal(503, 'workspace_policy_unavailable', `${message} ${WAY_OUT}`);
}

export function refuseSettings(names: string[]): void {
  if (names.length === 0) return;
  const named = [...new Set(names)].slice(0, MOST_NAMED).map((name) => name.slice(0, 80));
  throw policyRefused(`sets ${named.join(', ')}`);
}

/** Differs whenever Codex has saved a policy anew. Undefined while there is none. */
export function policyVersion(paths: Paths): string | undefined {
  const file = statSync(fileOf(paths), { throwIfNoEntry: false });
  return file && `${file.ino} ${file.ctimeMs} ${file.size}`;
}

/** Throws unless the saved policy, if there is one, leaves the gate and the sandbox as they are. */
export function verifySavedPolicy(paths: Paths): void {
  if (!policyVersion(paths)) return;
  let refused: string[];
  try {
    const { bundle } = Saved.parse(JSON.parse(readFileSync(fileOf(paths), 'utf8'))).signed_payload;
    refused = [
      ...bundle.requirements_toml.enterprise_managed.flatMap(({ contents }) => refusedRequirements(parse(contents))),
      ...bundle.config_toml.enterprise_managed.flatMap(({ contents }) => refusedDefaults(parse(contents))),
    ];
  } catch {
    throw policyRefused('is in an unknown form');
  }
  refuseSettings(refused);
}

/** The next Codex then fetches the policy that holds now, if its account has one. */
export const forgetPolicy = (paths: Paths) => rmSync(fileOf(paths), { force: true });
