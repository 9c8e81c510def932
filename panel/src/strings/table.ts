import { abilities } from './abilities.ts';
import { account } from './account.ts';
import { changes } from './changes.ts';
import { chat } from './chat.ts';
import { common } from './common.ts';
import { compose } from './compose.ts';
import { decision } from './decision.ts';
import { extensions } from './extensions.ts';
import { files } from './files.ts';
import { home } from './home.ts';
import { host } from './host.ts';
import { inbox } from './inbox.ts';
import { notes } from './notes.ts';
import { oauthPaste } from './oauth-paste.ts';
import { organise } from './organise.ts';
import { packages } from './packages.ts';
import { preview } from './preview.ts';
import { privacy } from './privacy.ts';
import { rehearsal } from './rehearsal.ts';
import { restart } from './restart.ts';
import { restore } from './restore.ts';
import { schedules } from './schedules.ts';
import { security } from './security.ts';
import { shell } from './shell.ts';
import { transcript } from './transcript.ts';
import { viewPreview } from './view-preview.ts';

/** Every text of the panel. The build hands each file only those that it names: see split-strings.ts. */
export const table = {
  ...common,
  ...shell,
  ...account,
  ...chat,
  ...compose,
  ...transcript,
  ...rehearsal,
  ...viewPreview,
  ...restart,
  ...restore,
  ...inbox,
  ...security,
  ...privacy,
  ...organise,
  ...notes,
  ...files,
  ...preview,
  ...changes,
  ...home,
  ...schedules,
  ...host,
  ...decision,
  ...extensions,
  ...packages,
  ...oauthPaste,
  ...abilities,
};
