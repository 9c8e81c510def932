// The conversation of `npm run demo`. Only the model's words are scripted: the command and the edit really run.
import { HOME_HINT, homeReply, seesHome } from './demo-home.ts';
import { patchText, type Reply, think, typed, viaScript } from './model.ts';

const QUOTE_LENGTH = 200;

/** Answers a prompt that is not about the house in three requests: run a command, write a file, sum up. */
export const demoConversation: Reply = (request) => {
  const { prompt, outputs } = request;
  const aboutHome = homeReply(request);
  if (aboutHome) return aboutHome;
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
        '- **Scripted:** my words.',
        '',
        ...(seesHome(request) ? [HOME_HINT, ''] : []),
        'Run `npm start` to sign in with ChatGPT and get real answers.',
      ].join('\n'),
    ),
  ];
};
