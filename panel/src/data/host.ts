import type { Session } from './session.ts';

/** Of a chat or a schedule. A chat also has that of a schedule while it runs there. */
export const hostSelectionOf = ({ host }: Session, id: string) =>
  host.value?.find(({ running_in }) => running_in === id) ?? host.value?.find((each) => each.id === id);
