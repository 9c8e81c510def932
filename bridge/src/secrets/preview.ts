import { hasCredential } from './redact.ts';

const MAX_PREVIEW = 2000;

/** What may be stored of a command. One credential suggests others, so nothing of such a command is kept. */
export function previewOfCommand(command: string): string {
  if (hasCredential(command)) return '[omitted: this command holds a credential]';
  return command.length > MAX_PREVIEW ? `${command.slice(0, MAX_PREVIEW).toWellFormed()}…` : command;
}
