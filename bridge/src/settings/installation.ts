// What a person has to do differs between the Home Assistant App and a Bridge that runs by itself.
import { Refusal } from '../contract/refusal.ts';
import type { Installation } from '../contract/system.ts';

/** The names of the App's options, as its Configuration tab shows them. */
const OPTIONS = {
  mcp: 'Allow MCP servers',
  local_mcp: 'Allow MCP servers on your network',
  stdio_mcp: 'Allow MCP programs',
  browser: 'Allow the browser',
};
export type Feature = keyof typeof OPTIONS;

export const installationOf = (appStart: object | undefined): Installation => (appStart ? 'app' : 'standalone');

export const whatRestarts = (installation: Installation) => (installation === 'app' ? 'the App' : 'the Bridge');

/** Says how to turn the feature on here. */
export function switchedOff(feature: Feature, installation: Installation): Refusal {
  const advice =
    installation === 'app'
      ? `Turn on “${OPTIONS[feature]}” in the App's configuration, and restart the App.`
      : `Restart the Bridge with --enable-${feature.replace('_', '-')} added to its command.`;
  return new Refusal(403, `${feature}_disabled`, advice);
}
