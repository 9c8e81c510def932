// Git would resolve names and follow redirects by itself, so the Bridge speaks its HTTP protocol (version 2).
import { Refusal } from '../../contract/refusal.ts';
import { Endpoint } from '../../net/endpoint.ts';
import { AddressRules } from '../../net/rules.ts';
import { MAX_DOWNLOAD_BYTES, OBJECT_ID, Repository } from './repository.ts';

const LIMITS = { maxResponseBytes: MAX_DOWNLOAD_BYTES, timeoutMs: 180_000 };
const HEADERS = {
  'content-type': 'application/x-git-upload-pack-request',
  'git-protocol': 'version=2',
  'user-agent': 'git/2.0 (codex-bridge)',
};
const PACK_BAND = 1;

const notRepository = () =>
  new Refusal(502, 'not_a_repository', 'No public Git repository answers there. Use the address that you would clone.');

const packet = (line: string) => `${(Buffer.byteLength(line) + 5).toString(16).padStart(4, '0')}${line}\n`;

async function* packetsOf(body: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let rest = Buffer.alloc(0);
  for await (const chunk of body) {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 4) {
      const digits = rest.toString('latin1', 0, 4);
      if (!/^[\da-f]{4}$/i.test(digits)) throw notRepository();
      const length = Math.max(4, Number.parseInt(digits, 16));
      if (rest.length < length) break;
      yield rest.subarray(4, length);
      rest = rest.subarray(length);
    }
  }
}

async function* ask(rules: AddressRules, url: string, command: string, lines: string[]): AsyncGenerator<Buffer> {
  const destination = await rules.checkPublic(`${url}/git-upload-pack`);
  const endpoint = new Endpoint(rules, destination, LIMITS);
  try {
    const body = `${packet(`command=${command}`)}0001${lines.map(packet).join('')}0000`;
    const response = await endpoint.fetch(destination.url, { method: 'POST', headers: HEADERS, body });
    if (!response.ok || !response.body) throw notRepository();
    yield* packetsOf(response.body);
  } finally {
    await endpoint.close();
  }
}

async function commitOf(rules: AddressRules, url: string, ref: string): Promise<string> {
  const names = [ref, `refs/heads/${ref}`, `refs/tags/${ref}`];
  const prefixes = names.map((name) => `ref-prefix ${name}`);
  for await (const line of ask(rules, url, 'ls-refs', prefixes)) {
    const [id = '', name = ''] = line.toString().trim().split(' ');
    if (names.includes(name) && OBJECT_ID.test(id)) return id;
  }
  throw notRepository();
}

async function* packOf(rules: AddressRules, url: string, commit: string): AsyncGenerator<Buffer> {
  const wishes = [`want ${commit}`, 'deepen 1', 'ofs-delta', 'no-progress', 'done'];
  for await (const data of ask(rules, url, 'fetch', wishes)) if (data[0] === PACK_BAND) yield data.subarray(1);
}

/** One repository on the public internet. */
export async function openRemote(house: () => readonly string[], address: string) {
  const rules = new AddressRules(house);
  const { origin, pathname } = new URL((await rules.checkPublic(address)).url);
  const url = origin + pathname.replace(/\/+$/, '');
  const takesSuffix = url !== origin && !url.endsWith('.git');
  const fetchFrom = async (place: string, folder: string, ref: string) => {
    const commit = OBJECT_ID.test(ref) ? ref : await commitOf(rules, place, ref);
    return Repository.store(folder, commit, packOf(rules, place, commit));
  };
  return {
    url,
    /** Copies one commit into `folder`. Some hosts answer only with `.git`, which people leave off. */
    download: (folder: string, ref = 'HEAD') =>
      fetchFrom(url, folder, ref).catch((error) => {
        if (!takesSuffix || !['not_a_repository', 'redirect_refused'].includes(error.code)) throw error;
        return fetchFrom(`${url}.git`, folder, ref).catch((second) => {
          throw second.code === 'not_a_repository' ? error : second;
        });
      }),
  };
}
