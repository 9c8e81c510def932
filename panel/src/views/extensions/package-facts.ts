import { html } from 'lit';
import { externalLink } from '../../components/external-link.ts';
import type { McpPackage } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import { sourceText } from './parts.ts';

const fact = (heading: string, content: unknown) => html`<div><h3>${heading}</h3>${content}</div>`;

/** All that a person approves when they let a bundled package run. */
export function packageFacts(bundled: McpPackage) {
  const { name, version, source, homepage, module, command, grants, dependencies, files_digest } = bundled;
  return html`<div class="tight">
    ${fact(t('packages.source'), externalLink(homepage, t('packages.source_is', { name, version, source })))}
    ${fact(t('packages.gets'), t('packages.gets_these', grants))}
    ${fact(t('packages.lacks'), t('packages.lacks_these'))}
    ${fact(t('packages.command'), sourceText(t('packages.command'), command.join(' ')))}
    <small>${t('packages.runs_module', { module })}</small>
    <details>
      <summary>${t('packages.contents')}</summary>
      ${sourceText(t('packages.contents'), [`SHA-256 ${files_digest}`, ...dependencies].join('\n'))}
    </details>
  </div>`;
}
