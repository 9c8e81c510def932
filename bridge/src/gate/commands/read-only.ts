import { byProgram, has, isOpen, LISTED } from './call.ts';

const without = (option: RegExp) => (args: string[]) =>
  // A glob or a variable could turn into such an option.
  !has(args, option) && !args.some((arg) => isOpen(arg) || arg.includes(LISTED));

// Git is absent because a repository's configuration can make even `git status` run a program.
const READ_ONLY = byProgram<(args: string[]) => boolean>({
  'ls cat head tail wc grep cut tr nl diff cmp stat du df pwd cd echo true false which basename dirname realpath jq':
    () => true,
  rg: without(/^--(pre|hostname-bin)/),
  find: without(/^-(delete|exec|ok|fprint|fls)/),
  sort: without(/^(-[a-zA-Z]*o|--[oc])/),
  sed: ([quiet, script = '', ...files]) => quiet === '-n' && /^\d+(,(\d+|\$))?p$/.test(script) && without(/^-/)(files),
});

/** `name` is as written, so `./ls` is not `ls`. */
export const onlyLooks = (name: string, args: string[]) => READ_ONLY.get(name)?.(args) ?? false;
