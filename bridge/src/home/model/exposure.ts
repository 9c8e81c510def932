import type { Config } from './config.ts';

/** The voice assistants, by the field that says whether an entity is exposed to each. */
export const ASSISTANTS = { exposed_to_assist: 'Assist', exposed_to_alexa: 'Alexa', exposed_to_google: 'Google' };

/** The assistants that these settings switch on, and off. */
export function exposureIn(settings: Config) {
  const having = (value: boolean) =>
    Object.entries(ASSISTANTS).flatMap(([field, name]) => (settings[field] === value ? name : []));
  return { gained: having(true), lost: having(false) };
}
