type LogLine = (details: object, message: string) => void;

/** The part of the server's logger that features use. Never pass it a prompt, a command, output or a credential. */
export type Log = Record<'debug' | 'info' | 'warn' | 'error', LogLine>;
