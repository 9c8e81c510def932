import { html } from 'lit';
import { icon } from '../../components/icon.ts';

/** A drop also gives its `entries`, through which a folder can be read. */
type Take = (files: File[], entries?: FileSystemEntry[]) => void;

/** A button that opens the device's file picker. */
export function pickerButton(iconPath: string, label: string, take: Take, { folder = false } = {}) {
  const open = (event: Event) => ((event.currentTarget as Element).nextElementSibling as HTMLElement).click();
  const picked = (event: Event) => {
    const input = event.target as HTMLInputElement;
    take([...(input.files ?? [])]);
    input.value = '';
  };
  return html`<button type="button" class="icon-button" aria-label=${label} title=${label} @click=${open}>${icon(iconPath)}</button>
    <input type="file" multiple hidden ?webkitdirectory=${folder} @change=${picked} />`;
}

/** Takes the files that are dropped on or pasted into `area`, until `signal` aborts. */
export function acceptFiles(area: HTMLElement, take: Take, signal?: AbortSignal): void {
  const options = signal ? { signal } : {};
  const outline = (shown: boolean) =>
    Object.assign(area.style, { outline: shown ? '2px dashed var(--cb-accent)' : '', outlineOffset: '-6px' });
  const receive = (event: Event, data: DataTransfer | null) => {
    outline(false);
    if (!data?.files.length) return;
    event.preventDefault();
    take(
      [...data.files],
      [...data.items].flatMap((item) => item.webkitGetAsEntry() ?? []),
    );
  };
  const hover = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    outline(true);
  };
  const paste = (event: ClipboardEvent) => {
    // Spreadsheets copy cells both as formatted text and as a picture. The text is what was meant.
    const types = event.clipboardData?.types ?? [];
    if (!(types.includes('text/plain') && types.includes('text/html'))) receive(event, event.clipboardData);
  };
  area.addEventListener('dragover', hover, options);
  area.addEventListener('dragleave', () => outline(false), options);
  area.addEventListener('drop', (event) => receive(event, event.dataTransfer), options);
  area.addEventListener('paste', paste, options);
}
