import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { optionsOf, typed } from '../../components/fields.ts';
import type { McpServerPatch, McpTool, McpToolDefinition, McpToolUse } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import { button, difference, extensionStyles, sourceText } from './parts.ts';

type Choice = NonNullable<McpServerPatch['tools']>[number];

const USES: McpToolUse[] = ['off', 'ask', 'allow'];

function definitionText({ title, description, input_schema, output_schema, annotations }: McpToolDefinition): string {
  return `${description}\n\n${JSON.stringify({ title, input_schema, output_schema, annotations }, null, 2)}`;
}

/** Picks which of a server's tools Codex may use. Each choice is saved at once, for the definition that was shown. */
@customElement('cb-server-tools')
class ServerTools extends LitElement {
  @property({ attribute: false }) tools: McpTool[] = [];
  @property({ attribute: false }) save!: (tools: Choice[]) => Promise<unknown>;
  readonly #saving = new Action(this);
  readonly #unsaved = new Map<string, Choice>();
  #startsOpen: boolean | undefined;

  override render() {
    const { tools } = this;
    const count = tools.filter(({ use }) => use !== 'off').length;
    const changed = tools.filter((tool) => tool.changed_from).length;
    // A tool that deserves a look is only ever turned on by itself.
    const plain = tools.filter((tool) => tool.use === 'off' && !tool.changed_from && !tool.warnings.length);
    this.#startsOpen ??= !count || changed > 0;
    return html`<details ?open=${this.#startsOpen}>
      <summary>
        ${t('server_tools.summary', { count, total: tools.length })}
        ${changed ? html`<span class="tag bad">${t('server_tools.changed_count', { count: changed })}</span>` : nothing}
      </summary>
      <div class="tight">
        <small>${t('server_tools.help')}</small>
        <div class="actions start">
          ${button(t('server_tools.ask_all'), () => this.#choose(plain, 'ask'), !plain.length)}
          ${button(
            t('server_tools.all_off'),
            () =>
              this.#choose(
                tools.filter(({ use }) => use !== 'off'),
                'off',
              ),
            !count,
          )}
        </div>
        ${problemCallout(this.#saving.problem)}
        <ul class="rows">${repeat(
          tools,
          ({ name }) => name,
          (tool) => this.#row(tool),
        )}</ul>
      </div>
    </details>`;
  }

  #row(tool: McpTool) {
    const { name, description, changed_from, warnings } = tool;
    const choices = USES.map((value) => ({ value, label: t(`server_tools.use.${value}`) }));
    return html`<li class="tight">
      <div class="row">
        <details class="grow">
          <summary title=${t('server_tools.definition')}>${revealed(name)}<small class="clamped">${revealed(description)}</small></summary>
          ${sourceText(t('server_tools.definition'), definitionText(tool))}
        </details>
        <select class="field" aria-label=${name} @change=${typed<McpToolUse>((use) => this.#choose([tool], use))}>
          ${optionsOf(choices, (this.#unsaved.get(name) ?? tool).use)}
        </select>
      </div>
      ${warnings.length ? html`<cb-callout level="warning" heading=${t('server_tools.suspicious')}>${revealed(warnings.join(' '))}</cb-callout>` : nothing}
      ${
        changed_from &&
        html`<cb-callout level="warning" heading=${t('server_tools.changed')}>${t('server_tools.changed_help')}</cb-callout>
          ${difference(t('server_tools.changed'), definitionText(changed_from), definitionText(tool))}`
      }
    </li>`;
  }

  /** Choices made during a save go out after it. */
  #choose(tools: McpTool[], use: McpToolUse): void {
    const unsaved = this.#unsaved;
    for (const { name, hash } of tools) unsaved.set(name, { name, hash, use });
    this.requestUpdate();
    this.#saving.run(async () => {
      try {
        while (unsaved.size) {
          const sent = [...unsaved.values()];
          await this.save(sent);
          for (const choice of sent) if (unsaved.get(choice.name) === choice) unsaved.delete(choice.name);
        }
      } finally {
        unsaved.clear();
      }
    });
  }

  static override styles = [
    extensionStyles,
    css`
      .tag { color: var(--cb-text); }
      .row { align-items: start; }
      .row summary { padding: 0 0 4px; color: inherit; }
      .row [open] .clamped { display: none; }
      select.field { flex: none; width: auto; padding-inline: 8px 4px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-server-tools': ServerTools;
  }
}
