// Reads a draft as Home Assistant would read it from a file.
import { parseDocument, type ScalarTag } from 'yaml';
import { Refusal } from '../../contract/refusal.ts';
import { type Config, isConfig } from '../model/config.ts';

const plain = (type: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag => ({
  tag: `tag:yaml.org,2002:${type}`,
  default: true,
  test,
  resolve,
});

function numberOf(written: string): number {
  const text = written.replace(/^[-+]|_/g, '');
  const size = /^0\d+$/.test(text)
    ? Number.parseInt(text, 8)
    : text.split(':').reduce((total, part) => total * 60 + Number(part), 0);
  return written.startsWith('-') ? -size : size;
}

/** PyYAML's reading of bare words. The library's own YAML 1.1 differs: there `07:00` is a number and `y` is true. */
const SCALARS = [
  plain('null', /^(?:~|null|Null|NULL|)$/, () => null),
  plain('bool', /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/, () => true),
  plain('bool', /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/, () => false),
  plain('int', /^[-+]?(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)$/, numberOf),
  plain(
    'float',
    /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/,
    numberOf,
  ),
];

/** These stay text, as in every item that the integration lists. */
const TAGS = ['!secret', '!env_var', '!include', '!input'].map(
  (tag): ScalarTag => ({ tag, resolve: (text) => `${tag} ${text}` }),
);

const unreadable = (why: string) => new Refusal(400, 'invalid_yaml', why);

function parsed(yaml: string): unknown {
  const customTags = [...SCALARS, ...TAGS];
  const document = parseDocument(yaml, { schema: 'failsafe', customTags, merge: true, uniqueKeys: false });
  const [mistake] = document.errors;
  if (mistake) throw unreadable(`The YAML cannot be read: ${mistake.message}`);
  try {
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 1000 })));
  } catch {
    throw unreadable('The YAML cannot be read: an alias has no anchor, holds itself or is repeated too often.');
  }
}

export function configOf(yaml: string): Config {
  const value = parsed(yaml);
  const config = Array.isArray(value) && value.length === 1 ? value[0] : value;
  if (isConfig(config)) return config;
  throw unreadable('Give the YAML of one item, starting with its own keys, such as `triggers:`.');
}
