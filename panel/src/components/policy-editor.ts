import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import type { ToolGroup, ToolInfo, ToolPolicy } from '../data/contract.ts';
import { isOn, type Profile, type Switch, turned } from '../data/policy.ts';
import type { Session } from '../data/session.ts';
import { fetchTools } from '../data/system.ts';
import { t } from '../strings/index.ts';
import { problemCallout } from './callout.ts';
import { Action } from './element.ts';
import { fetched, whenLoaded } from './fetched.ts';
import { cardStyles } from './page.ts';
import { radios } from './radios.ts';
import { base } from './styles.ts';
import { switchStyles } from './switch.ts';

const PROFILES: Profile[] = ['full', 'coding', 'minimal'];

/** Edits a tool policy: the home's, or a narrower one. Each change is saved at once. */
@customElement('cb-policy-editor')
class PolicyEditor extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) policy: ToolPolicy | null = null;
  /** The wider policies. What one of them forbids cannot be turned on here. */
  @property({ attribute: false }) within: ToolPolicy[] = [];
  /** Stores the policy, and hands it back through `policy`. */
  @property({ attribute: false }) save!: (policy: ToolPolicy) => Promise<unknown>;
  readonly #tools = fetched(this, () => fetchTools(this.session.api));
  readonly #saving = new Action(this);
  #unsaved: ToolPolicy | undefined;

  get #shown(): ToolPolicy {
    return this.#unsaved ?? this.policy ?? { allow: [], deny: [] };
  }

  override render() {
    const policy = this.#shown;
    const profiles = PROFILES.map((value) => ({ value, label: t(`policy.${value}`), help: t(`policy.${value}_help`) }));
    // What was switched off by hand stays off, so that a preset never quietly brings it back.
    const choose = (profile: Profile) => this.#change({ profile, allow: [], deny: policy.deny });
    return html`${radios(t('policy.preset'), policy.profile ?? 'full', profiles, choose)}
      ${problemCallout(this.#saving.problem)}
      ${whenLoaded(this.#tools, (tools) => {
        const groups = [...new Set(tools.map(({ group }) => group))];
        return html`<ul class="rows">${groups.map((group) => this.#group(group, tools))}</ul>`;
      })}`;
  }

  #group(group: ToolGroup, tools: ToolInfo[]) {
    const members = tools.filter((tool) => tool.group === group);
    const count = members.filter((tool) => [this.#shown, ...this.within].every((policy) => isOn(policy, tool))).length;
    const single = members.length === 1;
    return html`<li>
      ${this.#switch({ name: group, group }, members, t(`policy.group.${group}`), t(`policy.group.${group}_help`))}
      ${
        single
          ? nothing
          : html`<details>
              <summary>${t('policy.tools', { count, total: members.length })}</summary>
              ${members.map((tool) => this.#switch(tool, [tool], tool.name, tool.description))}
            </details>`
      }
    </li>`;
  }

  #switch(target: Switch, members: Switch[], label: string, help: string) {
    const policy = this.#shown;
    const possible = members.filter((tool) => this.within.every((wider) => isOn(wider, tool)));
    const on = possible.some((tool) => isOn(policy, tool));
    const groupIsDenied = target.name !== target.group && policy.deny.includes(target.group);
    return html`<label class="row">
      <span class="grow">${label}<small>${possible.length ? help : t('policy.off_above')}</small></span>
      <input type="checkbox" role="switch" .checked=${live(on)} ?disabled=${!possible.length || groupIsDenied}
        @change=${() => this.#change(turned(policy, target, !on, members))}>
    </label>`;
  }

  /** Changes made during a save go out after it. */
  async #change(policy: ToolPolicy): Promise<void> {
    this.#unsaved = policy;
    this.requestUpdate();
    await this.#saving.run(async () => {
      try {
        let sent: ToolPolicy | undefined;
        while (this.#unsaved && sent !== this.#unsaved) {
          sent = this.#unsaved;
          await this.save(sent);
        }
      } finally {
        this.#unsaved = undefined;
      }
    });
  }

  static override styles = [
    base,
    cardStyles,
    switchStyles,
    css`
      :host { display: grid; gap: 16px; }
      summary { width: fit-content; padding: 4px 0; color: var(--cb-link); font-size: 13px; }
      details .row { padding: 4px 0; padding-inline-start: 16px; }
      details small { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 2; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-policy-editor': PolicyEditor;
  }
}
