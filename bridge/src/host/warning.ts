import { hash } from 'node:crypto';
import type { Machine } from '../../../codex_host_access_app/service/wire.ts';
import type { HostWarning } from '../contract/host.ts';

const wordsFor = (machine: string) => ({
  summary: `Codex will be able to run commands as root on ${machine}, outside its sandbox. Root can read, change and destroy:`,
  reaches: [
    'Every file and disk, including your configuration and backups',
    "Stored secrets: your passwords, Home Assistant's tokens and the ChatGPT sign-in",
    'Every other container: Home Assistant, the Supervisor and all Apps',
    'System services, and how the machine starts',
    'Whatever the machine can reach on your local network and the internet',
  ],
  limits:
    'Nothing confines root. A command can rewrite these permissions, and can leave work running where Stop and Revoke ' +
    'do not reach. Neither undoes anything. What commands print is sent to OpenAI.',
});

/** Any change to the words is a new revision, which needs a new acknowledgement. */
export const WARNING_REVISION = hash('sha256', JSON.stringify(wordsFor('')));

export const warningFor = ({ id, name }: Machine, companion: string): HostWarning => ({
  id: hash('sha256', JSON.stringify([id, companion, WARNING_REVISION])),
  machine: name,
  ...wordsFor(name),
});
