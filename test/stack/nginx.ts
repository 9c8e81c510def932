import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../dev/stack/home-assistant.ts';
import { until } from '../../dev/stack/wait.ts';

/** Real nginx in front of `target`, with its default limits. */
export async function startNginx(dir: string, target: string) {
  const port = await freePort();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${dir}/${name};`,
  );
  mkdirSync(dir);
  // The test's namespace maps one user, so nginx cannot hand its folders to another.
  const configuration = `daemon off; master_process off; user root root; pid ${dir}/pid; events {}
    http {
      access_log off; ${temporary.join(' ')}
      map $http_upgrade $connection_upgrade { default upgrade; '' close; }
      server {
        listen 127.0.0.1:${port};
        location / {
          proxy_pass ${target};
          proxy_http_version 1.1;
          proxy_set_header Host $http_host;
          proxy_set_header Upgrade $http_upgrade;
          proxy_set_header Connection $connection_upgrade;
        }
      }
    }`;
  const file = join(dir, 'nginx.conf');
  writeFileSync(file, configuration);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn('nginx', ['-e', 'stderr', '-c', file], { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(child, 'exit');
  const url = `http://127.0.0.1:${port}`;
  await until('nginx', () => {
    if (child.exitCode !== null) throw new Error('nginx did not start');
    return fetch(`${url}/manifest.json`).catch(() => false);
  });
  return {
    url,
    async stop() {
      child.kill();
      await ended;
    },
  };
}
