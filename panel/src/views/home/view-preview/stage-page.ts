import { UPLOADED_PICTURES } from './inert-hass.ts';

const PATIENCE_MS = 60_000;

interface PanelResolver extends HTMLElement {
  _getRoutes(panels: object): { routes: Record<string, { load(): Promise<unknown> }> };
}

/** The browser itself refuses all but Home Assistant's own code, fonts, icons and uploaded pictures. */
const policy = (origin: string) =>
  [
    `default-src 'none'`,
    `script-src ${origin}/frontend_latest/`,
    `style-src 'unsafe-inline'`,
    `font-src ${origin}/static/`,
    `connect-src data: ${origin}/static/`,
    `img-src data: ${origin}/static/ ${origin}${UPLOADED_PICTURES}`,
    `base-uri 'none'`,
    `form-action 'none'`,
  ].join('; ');

/**
 * The page that the preview is drawn on. Home Assistant lays a view out by the width of its window, so only a window of its
 * own can be a phone's or a desktop's. No custom card, icon set or module is ever loaded into it.
 */
export const stagePage = () => `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="${policy(location.origin)}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<style>
  html { overflow: hidden; background: var(--primary-background-color); color: var(--primary-text-color); }
  body { display: flow-root; margin: 0; font-family: var(--ha-font-family-body, Roboto, sans-serif); font-size: 14px; }
  hui-view { display: block; }
  hui-view:has(> hui-panel-view) { display: grid; grid-template-columns: minmax(0, 1fr); min-height: 500px; }
</style>
<body inert></body>`;

/**
 * Has Home Assistant's own router load the dashboard's code. Nothing starts the app or its connection: that takes another
 * script, and an element that this page lacks.
 */
export async function loadDashboardElements(stage: typeof window): Promise<void> {
  const page = stage.document;
  const app = document.querySelector<HTMLLinkElement>('link[rel="modulepreload"][href*="/frontend_latest/app."]');
  if (!app) throw new Error('The page names no app module');
  let timer: ReturnType<typeof setTimeout> | undefined;
  const failure = new Promise((_, onerror) => {
    timer = setTimeout(() => onerror(new Error('The dashboard elements did not load')), PATIENCE_MS);
    page.head.append(Object.assign(page.createElement('script'), { type: 'module', src: app.href, onerror }));
  });
  const load = async () => {
    await stage.customElements.whenDefined('partial-panel-resolver');
    const resolver = page.createElement('partial-panel-resolver') as PanelResolver;
    await resolver._getRoutes([{ url_path: 'preview', component_name: 'lovelace' }]).routes.preview?.load();
    await stage.customElements.whenDefined('hui-view');
  };
  await Promise.race([load(), failure]).finally(() => clearTimeout(timer));

  // The app has replaced the registry by now.
  const { customElements } = stage;
  // This card counts on other screens to have loaded its chart. Its editor's code has it too.
  customElements.whenDefined('hui-statistics-graph-card').then((card) => {
    if (!customElements.get('statistics-chart')) (card as { getConfigElement?(): unknown }).getConfigElement?.();
  });
}
