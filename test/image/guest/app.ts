import { mkdtempSync } from 'node:fs';
import { AppClient, model, SLUG } from './app-client.ts';
import { docker, loadImage } from './docker.ts';
import { SUPERVISOR_TOKEN } from './network.ts';
import { evidence } from './suite.ts';
import { loadProfile, run } from './system.ts';

await Promise.all([loadImage('app'), loadProfile('app', SLUG)]);

interface AppOptions {
  apparmor?: string;
  /** Holds `data` and `config`. */
  volumes?: string;
  options?: object;
}

/** The App's container. Only one runs at a time, because it shares the guest's loopback with the scripted model. */
export class App extends AppClient {
  static current: App | undefined;
  id = '';

  static async start({ apparmor = SLUG, volumes = mkdtempSync('/srv/app-'), options }: AppOptions = {}) {
    await App.current?.stop();
    const app = Object.assign(new App(), { volumes });
    app.prepareVolumes(options);
    app.id = await docker(
      ...[
        'run',
        '--detach',
        '--init',
        '--oom-score-adj=200',
        '--tmpfs=/tmp',
        '--tmpfs=/dev/shm',
        '--volume=/dev:/dev:ro',
      ],
      ...[`--security-opt=apparmor=${apparmor}`, '--security-opt=seccomp=unconfined'],
      ...[`--volume=${app.path('/data')}:/data`, `--volume=${app.path('/config')}:/config`],
      ...[`--env=SUPERVISOR_TOKEN=${SUPERVISOR_TOKEN}`, `--env=HASSIO_TOKEN=${SUPERVISOR_TOKEN}`, '--env=TZ=UTC'],
      ...['--network=host', '--add-host=supervisor:127.0.0.1', '--dns=127.0.0.1'],
      ...['app', '--scripted-service', model.url],
    );
    App.current = app;
    evidence.read = app.log;
    await app.settle(Number(await docker('inspect', '-f', '{{.State.Pid}}', app.id)));
    return app;
  }

  log = () => run('sh', '-c', `docker logs --tail 12 ${this.id} 2>&1`);

  /** Gives the exit code. */
  async stop(): Promise<number> {
    App.current = undefined;
    await docker('stop', '--time=60', this.id);
    return Number(await docker('wait', this.id));
  }
}

let shared: App | undefined;

/** A ready, signed-in App. Scenarios that follow one another share it. */
export async function readyApp(): Promise<App> {
  if (shared && shared === App.current) return shared;
  const app = await App.start();
  await app.becomeReady();
  shared = app;
  return app;
}
