import { byProgram, has, operands, optionValues, type Rule } from './call.ts';

export const ARCHIVE_RULES = byProgram<Rule>({
  'tar bsdtar'({ args, writes, deletes }) {
    const [first = '', ...rest] = args;
    // The first argument holds options with or without a dash.
    const words = [first.startsWith('-') ? first : `-${first}`, ...rest];
    const folders = optionValues(words, /^(-C|--directory)$/);
    if (has(words, /^(-[a-zA-Z]{0,4}x[a-zA-Z]{0,4}|--extract)$/)) writes(folders[0] ?? '.');
    if (has(words, /^(-[a-zA-Z]{0,4}[cru][a-zA-Z]{0,4}|--(create|append|update|delete))$/))
      for (const archive of optionValues(words, /^(-[a-zA-Z]*f|--file)$/)) writes(archive);
    if (args.includes('--remove-files')) [...folders, ...operands(words, /^-[a-zA-Z]*f$/)].forEach(deletes);
  },
  unzip({ args, writes }) {
    if (!has(args, /^-[a-z]*[lptv]/)) writes(optionValues(args, /^-d$/)[0] ?? '.');
  },
  zip({ args, writes, deletes }) {
    const [archive = '.', ...sources] = operands(args, /^-[xiPb]$/);
    writes(archive);
    if (has(args, /^(-[a-zA-Z\d]*m[a-zA-Z\d]*|--move)$/)) sources.forEach(deletes);
  },
  '7z 7za 7zr'({ args, writes, deletes }) {
    const [verb = '', archive = '.', ...sources] = operands(args);
    if (/^[adu]$/.test(verb)) writes(archive);
    if (args.includes('-sdel')) sources.forEach(deletes);
    for (const folder of optionValues(args, /^-o$/)) writes(folder);
  },
  cpio({ args, writes }) {
    if (has(args, /^-[a-z]*[ip]/)) writes(optionValues(args, /^(-D|--directory)$/)[0] ?? operands(args)[0] ?? '.');
  },
  // These replace the file that they are given, unless told to keep it.
  'gzip gunzip pigz bzip2 bunzip2 xz unxz lzma compress'({ args, deletes }) {
    if (!has(args, /^(-[a-z\d]*[cklt][a-z\d]*|--(stdout|keep|list|test))$/)) operands(args, /^-[ST]$/).forEach(deletes);
  },
  'zstd unzstd lz4'({ args, writes, deletes }) {
    for (const path of optionValues(args, /^-o$/)) writes(path);
    if (args.includes('--rm')) operands(args, /^-o$/).forEach(deletes);
  },
});
