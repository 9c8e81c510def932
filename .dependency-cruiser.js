// The folders of bridge/src, lowest floor first. A folder imports only from itself and from floors below its own.
const FLOORS = [
  ['contract', 'store', 'files', 'net', 'secrets', 'events', 'settings', 'figures', 'text'],
  ['codex', 'link', 'audit', 'sandbox', 'server'],
  ['account', 'workspaces', 'workers'],
  ['gate'],
  ['chats'],
  ['feature'],
  ['mcp', 'browser', 'host', 'notes', 'extensions', 'assist', 'phones', 'entities', 'checkup', 'system'],
  ['unattended'],
  ['schedules', 'actions'],
  ['home'],
];
// The only imports within a floor.
const NEIGHBOURS = {
  store: ['contract'],
  files: ['contract', 'text'],
  net: ['contract'],
  secrets: ['contract'],
  events: ['contract'],
  settings: ['contract', 'store', 'files', 'events'],
  codex: ['sandbox'],
  link: ['server'],
  audit: ['server'],
};
const TOP = '^bridge/src/(?:cli/|(?:app|ground|start)\\.ts$)';
const TESTS = '\\.test\\.ts$';

const inside = (folders) => `^bridge/src/(${folders.join('|')})/`;

const floorRules = FLOORS.flatMap((folders, floor) =>
  folders.map((folder) => ({
    name: `floor-${floor}`,
    comment: 'Import only from a lower floor. To reach up, declare an interface and let app.ts pass it in.',
    from: { path: inside([folder]), pathNot: TESTS },
    to: {
      path: '^bridge/src/',
      pathNot: inside([folder, ...(NEIGHBOURS[folder] ?? []), ...FLOORS.slice(0, floor).flat()]),
    },
  })),
);

const rules = [
  ...floorRules,
  {
    name: 'on-no-floor',
    comment: 'Give this folder a floor in .dependency-cruiser.js.',
    from: {},
    to: { path: '^bridge/src/', pathNot: [TOP, ...FLOORS.map(inside)] },
  },
  {
    name: 'codex-protocol',
    comment: 'Only the codex folder knows the Codex protocol.',
    from: { pathNot: '^bridge/src/codex/' },
    to: { path: '^bridge/src/codex/generated/' },
  },
  {
    name: 'panel-sees-only-what-is-shared',
    from: { path: '^panel/' },
    to: { path: '^bridge/', pathNot: [inside(['contract', 'figures']), '^bridge/src/text/fold'] },
  },
  {
    name: 'panel-imports-only-types',
    comment: 'A value from the contract would bring zod into the panel.',
    from: { path: '^panel/' },
    to: { path: inside(['contract']), dependencyTypesNot: ['type-only'] },
  },
  {
    name: 'figures-stand-alone',
    comment: 'The panel runs this folder too, so that a chart and a tool cannot disagree.',
    from: { path: inside(['figures']), pathNot: TESTS },
    to: { pathNot: inside(['figures']) },
  },
  {
    name: 'home-model-lies-lowest',
    comment: 'Reading, checking and changing share the model, so it knows none of them.',
    from: { path: '^bridge/src/home/model/' },
    to: { path: '^bridge/src/home/(?!model/)' },
  },
  { name: 'bridge-without-panel', from: { path: '^bridge/' }, to: { path: '^panel/' } },
  {
    name: 'no-stand-ins-shipped',
    from: { path: '^(bridge|panel)/src/', pathNot: TESTS },
    to: { path: ['^(dev|test)/', TESTS] },
  },
];

export default {
  forbidden: rules.map((rule) => ({ severity: 'error', ...rule })),
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: ['node_modules', '^bridge/src/codex/generated/', '^(dev|test)/'] },
  },
};
