import type { Check } from './gate.ts';

/** The read-only sandbox would refuse a patch as well. This says why, to the model and to the person. */
export const readModeCheck: Check = ({ tool }, { mode }) =>
  mode === 'read' && tool === 'apply_patch'
    ? { code: 'read_only', message: 'A file was not changed, because this chat is read-only.' }
    : undefined;
