// The conversation of `npm run demo`. Only the model's words are scripted: the command and the edit really run.

import { patchText, type Reply, think, typed, viaScript } from '../service/model.ts';
import { HOME_HINT, homeReply, seesHome } from './demo-home.ts';

const QUOTE_LENGTH = 200;

const FOR_REAL = 'Run `npm start` to sign in with ChatGPT and get real answers.';
const WITHOUT_SHELL = 'This is a demo. My script plays only in the panel, with the default model and commands allowed.';

/** A call that is refused makes its script throw. */
const failed = (output: string) => output.includes('Script failed');

/** Answers a prompt that is not about the house in three requests: run a command, write a file, sum up. */
export const demoConversation: Reply = (request) => {
  const { prompt, outputs, raw } = request;
  const aboutHome = homeReply(request);
  if (aboutHome) return aboutHome;
  // Assist and AI Task have no commands, and an older model cannot call them from a script.
  if (!raw.includes('### `exec_command`')) return [typed(WITHOUT_SHELL)];
  const endWith = (...parts: string[]) => [
    typed([...parts, ...(seesHome(request) ? [HOME_HINT] : []), FOR_REAL].join('\n\n')),
  ];
  if (outputs.some(failed)) return endWith('That was not allowed, so I stop here and have written nothing.');
  if (outputs.length === 0) {
    return [
      think('I will look at the workspace first, then leave a note in it.'),
      typed('Let me see what is in my workspace.'),
      viaScript('exec_command', { cmd: 'pwd && date && ls -l' }),
    ];
  }
  if (outputs.length === 1) {
    const quote = prompt.replaceAll(/\s+/g, ' ').slice(0, QUOTE_LENGTH).toWellFormed();
    const note = ['# A note from Codex', '', `You asked: ${quote}`].map((line) => `+${line}`).join('\n');
    return [typed('Now I will write a note.'), viaScript('apply_patch', patchText(`*** Add File: note.md\n${note}`))];
  }
  return endWith(
    'I listed the workspace and wrote `note.md`.',
    '- **Real:** Codex, its sandbox, the command and the file.\n- **Scripted:** my words.',
  );
};
