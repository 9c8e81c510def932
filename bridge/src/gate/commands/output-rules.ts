// Where programs are told to put their results, and which ones edit the files that they are given.
import { byProgram, type Call, has, operands, optionValues, type Rule } from './call.ts';

/** These mean the same to nearly every program. */
const OUTPUT_OPTION =
  /^--?(out(put)?(-?(file|dir|directory|path|document))?|dest(ination)?(-dir)?|target-dir(ectory)?|log-?file|(key|write-)out|junit-?xml|backup-dir)$/i;
const ONLY_PRINTS = /^(echo|printf|grep|rg)$/;

/** Applies to every program, known or not. */
export function namedOutputs({ program, args, writes }: Call): void {
  if (!ONLY_PRINTS.test(program)) for (const path of optionValues(args, OUTPUT_OPTION)) writes(path);
}

const writesOption =
  (option: RegExp): Rule =>
  ({ args, writes }) => {
    for (const path of optionValues(args, option)) writes(path);
  };

/** The last operand is the output, once there are enough for it not to be the input. */
const writesLast =
  (fewest: number, valued?: RegExp): Rule =>
  ({ args, writes }) => {
    const paths = operands(args, valued);
    if (paths.length >= fewest) writes(paths.at(-1) ?? '.');
  };

/** Edits its operands, always or only when given the option. */
const edits =
  (option?: RegExp): Rule =>
  ({ args, writes }) => {
    if (option && !has(args, option)) return;
    for (const path of operands(args, /^(-[a-z]{0,3}[ec]|--config|--reference)$/)) writes(path);
  };

export const OUTPUT_RULES = byProgram<Rule>({
  'sort shuf iconv gcc g++ cc c++ clang ld as go rustc pandoc dot gpg age strace ltrace time tcpdump base64':
    writesOption(/^-[nru]{0,2}o$/),
  'pip pip3 npm pnpm yarn': writesOption(/^(-t|--target|--root|--prefix)$/),
  wget: writesOption(/^(-[Poa]|--directory-prefix)$/),
  curl: writesOption(/^(-[cD]|--cookie-jar|--dump-header)$/),
  find: writesOption(/^-(fprint[0f]?|fls)$/),
  'ssh-keygen csplit': writesOption(/^-f$/),
  'uniq xxd split objcopy pdftotext': writesLast(2, /^-[fswlcgbnaO]$/),
  'ffmpeg convert magick sox': writesLast(1, /^-i$/),
  'sponge mkfifo mknod fallocate script venv virtualenv setfacl setfattr logrotate': edits(),
  'ed ex vi vim nano dos2unix unix2dos mogrify strip rename': edits(),
  'perl ruby yq awk gawk clang-format': edits(/^(-[pnlaw0]{0,4}i(\.\w+|~|e)?|--in-?place)$/),
  'prettier eslint biome ruff gofmt shfmt': edits(/^(-w|--write|--fix|format)$/),
  patch({ args, writes }) {
    const [file] = operands(args, /^-[idop]$/);
    for (const path of [file ?? '.', ...optionValues(args, /^(-[do]|--directory)$/)]) writes(path);
  },
});
