// The conversation of `npm run demo`. Only the model's words are scripted: the command and the edit really run.
import { patchText, pause, type Reply, type Step, say, think, viaScript } from './model.ts';

const WORD_MS = 20;
const QUOTE_LENGTH = 200;

const typed = (text: string): Step => say(text.split(/(?<= )/).flatMap((word) => [word, pause(WORD_MS)]));

/** Answers any prompt in three requests: run a command, write a file, sum up. */
export const demoConversation: Reply = ({ prompt, outputs }) => {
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
  return [
    typed(
      [
        'I listed the workspace and wrote `note.md`.',
        '',
        '- **Real:** Codex, its sandbox, the command and the file.',
        '- **Scripted:** my words, which are the same for every prompt.',
        '',
        'Run `npm start` to sign in with ChatGPT and get real answers.',
      ].join('\n'),
    ),
  ];
};
