import { html, type LitElement, nothing } from 'lit';
import { dropdown, labelled } from '../../components/fields.ts';
import type { McpCredential, McpServer } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import { button } from './parts.ts';

type Kind = McpCredential['kind'];

const KINDS: Kind[] = ['none', 'bearer', 'headers', 'oauth'];
const MAX_HEADERS = 8;

/** `new-password` keeps a browser from filling in the user's Home Assistant password. */
export const secretField = (label: string, required: boolean) =>
  labelled(
    label,
    html`<input class="field" type="password" name="secret" autocomplete="new-password" ?required=${required}>`,
  );

/** Empties the form's secret fields, and gives what they held. They are kept nowhere else. */
export function takeSecrets(form: HTMLFormElement): string[] {
  const secrets = new FormData(form).getAll('secret').map(String);
  for (const field of form.querySelectorAll<HTMLInputElement>('[name=secret]')) field.value = '';
  return secrets;
}

/** The part of a form that says how the Bridge gets into a server. */
export class CredentialFields {
  kind: Kind = 'none';
  #headers = 1;
  #cleared = false;
  readonly #host: LitElement;

  constructor(host: LitElement) {
    this.#host = host;
  }

  reset(kind: Kind): void {
    this.kind = kind;
    this.#headers = 1;
    this.#cleared = false;
    this.#host.requestUpdate();
  }

  render(reach: McpServer['reach'], failed: boolean) {
    const kinds = KINDS.filter((kind) => kind !== 'oauth' || reach === 'public');
    const choices = kinds.map((value) => ({ value, label: t(`credential.kind.${value}`) }));
    const help = this.kind === 'oauth' ? t('credential.oauth_help') : undefined;
    const note = html`<small>${t(failed && this.#cleared ? 'credential.cleared' : 'credential.help')}</small>`;
    return html`${dropdown(t('credential.label'), this.kind, choices, (kind) => this.reset(kind), help)}
      ${this.kind === 'bearer' ? html`<div class="tight">${secretField(t('credential.token'), true)}${note}</div>` : nothing}
      ${this.kind === 'headers' ? html`<div class="tight">${this.#headerFields()}${note}</div>` : nothing}`;
  }

  take(form: HTMLFormElement): McpCredential {
    const { kind } = this;
    const secrets = takeSecrets(form);
    this.#cleared = true;
    if (kind === 'bearer') return { kind, token: secrets[0] ?? '' };
    if (kind !== 'headers') return { kind };
    const names = new FormData(form).getAll('header');
    const headers = secrets.map((value, at) => ({ name: String(names[at]), value }));
    return { kind, headers: headers.filter(({ name, value }) => name || value) };
  }

  #headerFields() {
    const add = () => {
      this.#headers++;
      this.#host.requestUpdate();
    };
    const pair = (_: unknown, at: number) => html`<div class="pair">
      ${labelled(
        t('credential.header_name', { number: at + 1 }),
        html`<input class="field" name="header" placeholder="X-API-Key" autocomplete="off" autocapitalize="off" ?required=${!at}>`,
      )}
      ${secretField(t('credential.header_value', { number: at + 1 }), !at)}
    </div>`;
    return html`${Array.from({ length: this.#headers }, pair)}
      <div>${button(t('credential.add_header'), add, this.#headers >= MAX_HEADERS)}</div>`;
  }
}
