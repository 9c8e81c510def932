// Git repositories on the test network, served by Git itself.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Network } from './network.ts';

/** A text, JSON, a link, or null to delete. A text that starts with `#!` is executable. */
type Files = Record<string, string | { link: string } | object | null>;

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_PROTOCOL: 'version=2' };

export async function serveGit(network: Network, origin: string, folder: string) {
  const requests: string[] = [];
  await network.serve(origin, (request, response) => {
    requests.push(request.url ?? '');
    const repository = join(folder, dirname(request.url ?? ''));
    if (!existsSync(repository)) return void response.writeHead(404).end();
    const git = spawn('git', ['upload-pack', '--stateless-rpc', repository], { env });
    request.pipe(git.stdin);
    git.stdout.pipe(response);
  });

  /** Commits to the repository `name`, which is made if need be. */
  function publish(name: string, files: Files) {
    const cwd = join(folder, name);
    for (const [file, content] of Object.entries(files)) {
      const path = join(cwd, file);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else if (typeof content === 'string')
        writeFileSync(path, content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
      else if ('link' in content) symlinkSync(content.link, path);
      else writeFileSync(path, JSON.stringify(content));
    }
    const git = (...args: string[]) => execFileSync('git', args, { cwd, env, stdio: 'pipe' }).toString().trim();
    git('init');
    git('add', '--all');
    git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '--message=Publish');
    return { url: `${origin}/${name}`, commit: git('rev-parse', 'HEAD') };
  }
  return { publish, requests };
}
