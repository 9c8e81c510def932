// Only adding an integration has an address of its own. For the others, this goes to Home Assistant's page and presses
// its control. If an update has moved the control, the person is still on the right page.
import { navigate } from '../../data/routes.ts';
import type { Dialog, Issue } from '../../data/settings-dialogs.ts';

const GLANCE_MS = 150;
const PATIENCE_MS = 20_000;
const CONFIGURE = 'ui.panel.config.integrations.config_entry.configure';

type Control = HTMLElement & { issue?: Issue; label?: string; hass?: { localize(key: string): string } };

function* within(root: ParentNode): Generator<Control> {
  for (const element of root.querySelectorAll<HTMLElement>('*')) {
    yield element;
    if (element.shadowRoot) yield* within(element.shadowRoot);
  }
}

function controlFor(dialog: Exclude<Dialog, { kind: 'add' }>): Control | undefined {
  const all = [...within(document)];
  if (dialog.kind !== 'options') {
    return all.find(({ issue }) => issue?.domain === dialog.domain && issue.issue_id === dialog.issueId);
  }
  const row = all.find(
    ({ localName, dataset }) => localName === 'ha-config-entry-row' && dataset.entryId === dialog.entryId,
  );
  const wanted = row?.hass?.localize(CONFIGURE);
  return [...(row?.shadowRoot?.querySelectorAll<Control>('ha-icon-button') ?? [])].find(
    ({ label }) => wanted && label === wanted,
  );
}

export async function openDialog(dialog: Dialog): Promise<void> {
  navigate(dialog.path);
  if (dialog.kind === 'add') return;
  const [page, end] = [location.pathname, Date.now() + PATIENCE_MS];
  while (location.pathname === page && Date.now() < end) {
    const control = controlFor(dialog);
    if (control) return control.click();
    await new Promise((resolve) => setTimeout(resolve, GLANCE_MS));
  }
}
