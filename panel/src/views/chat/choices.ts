import { html } from 'lit';
import { select } from '../../components/select.ts';
import type { ChatPatch, Mode, Model } from '../../data/contract.ts';
import { capitalise } from '../../data/format.ts';
import { t } from '../../strings/index.ts';

const MODES: Mode[] = ['auto', 'ask', 'read', 'plan'];

const effortName = (id: string) => (id === 'xhigh' ? t('composer.effort.xhigh') : capitalise(id));

function modelChoices(chosen: ChatPatch, models: Model[], choose: (patch: ChatPatch) => void) {
  const model =
    models.find(({ id }) => id === chosen.model) ?? models.find(({ is_default }) => is_default) ?? models[0];
  if (!model) return [];
  const effort = model.efforts.find(({ id }) => id === chosen.effort)?.id ?? model.default_effort;
  const modelOptions = models.map(({ id, name, description }) => ({ value: id, label: name, help: description }));
  const efforts = model.efforts.map(({ id, description }) => ({ value: id, label: effortName(id), help: description }));
  return [
    // Models differ in their efforts, so a new one starts at its own default.
    select(t('composer.model'), model.id, modelOptions, (id) => choose({ model: id, effort: null })),
    efforts.length > 1 ? select(t('composer.effort'), effort, efforts, (id) => choose({ effort: id })) : undefined,
  ];
}

export function choices(chosen: ChatPatch, models: Model[], choose: (patch: ChatPatch) => void) {
  const modes = MODES.map((value) => ({
    value,
    label: t(`composer.mode.${value}`),
    help: t(`composer.mode.${value}_help`),
  }));
  return html`${select(t('composer.mode'), chosen.mode ?? 'auto', modes, (mode) => choose({ mode }))}
  ${modelChoices(chosen, models, choose)}`;
}
