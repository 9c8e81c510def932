import type { Session } from './session.ts';

/** Of a chat or a schedule. */
export const hostSelectionOf = ({ host }: Session, id: string) => host.value?.find((each) => each.id === id);
