// npm works offline here, from the cache that script/setup filled.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { exec, say, startModel } from '../../dev/service/model.ts';
import { startBridge } from '../../dev/stack/bridge.ts';
import { linkPackages, run, throwawayRepository } from './repository.ts';

const { scratch, folder } = await throwawayRepository();
const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

const sources = {
  async tarball() {
    linkPackages(folder);
    return join(scratch, await run(folder, 'npm', 'pack', '--silent', '--pack-destination', scratch));
  },
  git: async () => `git+file://${folder}`,
};

test.for(Object.keys(sources))(
  'the Bridge installs from a %s source and runs a turn',
  { timeout: 480_000 },
  async (kind) => {
    const prefix = join(scratch, kind);
    await run(scratch, 'npm', 'install', '--prefix', prefix, await sources[kind]());
    const bundle = join(prefix, 'node_modules/.bin/codex-bridge');
    expect(await run(scratch, bundle, '--version')).toBe(version);

    const installed = join(prefix, 'node_modules/codex-bridge');
    expect(readdirSync(installed).sort()).toEqual(['README.md', 'dist', 'package.json']);
    const notices = readFileSync(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    expect(notices).toMatch(/^@openai\/codex \S+ \(Apache-2.0\)\n\nOpenAI Codex[^=]+END OF TERMS AND CONDITIONS/m);
    expect(notices).toMatch(/^fastify \S+ \(MIT\)[^=]+Permission is hereby granted/m);
    expect(notices).not.toMatch(/^(vitest|lit) /m);

    const model = await startModel();
    onTestFinished(() => model.stop());
    const bridge = await startBridge({ model, bundle });
    onTestFinished(() => bridge.stop());
    await bridge.signIn();
    model.when('Add up', [exec('echo $((40 + 2)) > sum.txt')], [say('Done')]);
    const chat = await bridge.newChat();
    expect(await bridge.runTurn(chat, 'Add up')).toMatchObject({ status: 'completed', text: 'Done' });
    expect(readFileSync(join(chat.workspace, 'sum.txt'), 'utf8')).toBe('42\n');
  },
);
