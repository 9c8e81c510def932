export const MASK = '[redacted]';

const SECRET_NAME =
  '(?:password|passwd|passphrase|secret|token|api[_-]?key|(?:access|private|secret|network|encryption|local)[_-]key|psk)';
/** A reference to a secret, or a stand-in for one, gives nothing away. */
const NOT_A_VALUE = String.raw`(?![$<{*=-]|!secret|!env_var|\[redacted\]|(?:true|false|null|none|str|string)\b|[\w.]{1,80}[([])`;
const VALUE = String.raw`(?:"${NOT_A_VALUE}[^"\n]{3,}|'${NOT_A_VALUE}[^'\n]{3,}|${NOT_A_VALUE}[^\s"'&\\]{4,})`;

/** Keys and tokens that are known by their form alone, wherever they stand. */
export const TOKEN_FORMS = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_(?=[A-Za-z\d]{30})|hf_(?=[A-Za-z]{30})|pypi-Ag|AIza|tskey-)[\w-]{20,}/g,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<!\d)\d{8,10}:AA[\w-]{30,}/g,
  /(?<lead>hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/|\/api\/webhook\/(?=[\w-]{24})|hooks\.nabu\.casa\/)[\w/=-]{16,}/g,
];

/** The group `lead` stays, the rest is masked. Every pattern starts at a fixed word, which keeps the search linear. */
const PATTERNS = [
  ...TOKEN_FORMS,
  /(?<lead>:\/\/[^\s:/@]{0,100}:)(?![$<{]|\[redacted\])[^\s/]{1,200}(?=@)/g,
  /(?<lead>\bauthorization["']?[ \t]{0,4}[:=][ \t]{0,4}["']?(?:bearer|basic|token) )[\w.~+/=-]{4,}/gi,
  /(?<lead>\bbearer )(?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{12,}/gi,
  /(?<lead>\b(?:set-)?cookie: )[\w.-]{1,80}=(?!\$)[^\n"']{8,}/gi,
  /(?<lead>\bcurl\b[^\n|;]{0,300}? (?:-u ?|--user[ =])["']?[^\s:]{1,100}:)(?![$[])[^\s"']+/g,
  new RegExp(String.raw`(?<lead>${SECRET_NAME}(?:\\?["'])?[ \t]{0,4}[:=][ \t]{0,4}\\?)${VALUE}`, 'gi'),
  new RegExp(`(?<lead>--[a-z-]{0,20}${SECRET_NAME} |(?:_PASS|_PWD)=)${VALUE}`, 'g'),
  new RegExp(
    String.raw`(?<lead>\bsshpass -p ?|\bmosquitto_[ps]ub\b[^\n|;]{0,300}? -P ?|\b(?:mysql|mysqldump|mariadb)\b[^\n|;]{0,300}? -p)${VALUE}`,
    'g',
  ),
];

/** Masks the credentials that it recognises. No filter knows every secret. */
export function redact(text: string): string {
  return PATTERNS.reduce((rest, pattern) => rest.replace(pattern, mask), text);
}

export const hasCredential = (text: string): boolean => PATTERNS.some((pattern) => text.search(pattern) >= 0);

function mask(match: string, ...details: unknown[]): string {
  const { lead = '' } = details.at(-1) as { lead?: string };
  const quote = /^["']/.exec(match.slice(lead.length))?.[0] ?? '';
  return lead + quote + MASK;
}
