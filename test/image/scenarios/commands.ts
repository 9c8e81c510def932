// Ordinary work, under the enforcing profile.
import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { exec, patch, patchText, viaScript } from '../../stack/model.ts';
import { readyApp } from '../guest/app.ts';
import { check } from '../guest/suite.ts';

const app = await readyApp();
const chat = await app.newChat();
const read = ({ workspace }, name) => readFileSync(app.path(workspace, name), 'utf8');

await check('code mode runs a command and a patch', async () => {
  assert.match(await app.shell(chat, 'echo hi >made.txt; echo $((6*7))s >"$TMPDIR/t"; cat "$TMPDIR/t"'), /42s/);
  await app.act(chat, viaScript('apply_patch', patchText('*** Update File: made.txt\n@@\n-hi\n+hello')));
  assert.equal(read(chat, 'made.txt'), 'hello\n');
  assert.match(chat.workspace, /^\/config\/workspaces\//);
  assert.equal(statSync(app.path(chat.workspace, 'made.txt')).uid, 1000);
});

await check('direct tools run a command and a patch', async () => {
  const direct = await app.newChat({ model: 'gpt-5.5' });
  await app.act(direct, patch('*** Add File: new.txt\n+patched'));
  assert.match(
    await app.act(direct, exec('rev() { tr a-z A-Z; }; rev <new.txt', { yield_time_ms: 30_000 })),
    /PATCHED/,
  );
});

await check('git, ripgrep, jq, Node and a script of its own work', async () => {
  const output = await app.shell(
    chat,
    `git init -q && echo needle >a && git add a && git -c user.name=A -c user.email=a@example.com commit -qm First
    git log --format=log:%s; rg -H needle; jq -n '"jq:\\(1+1)"'; node -p '"node:" + (1+2)' | cat
    printf '#!/bin/sh\\necho own:$((2+2))' >own.sh; chmod +x own.sh; ./own.sh`,
  );
  for (const line of ['log:First', 'a:needle', 'jq:2', 'node:3', 'own:4']) assert(output.includes(line), output);
});

await check('Python reads YAML, draws a chart, and writes and reads a PDF', async () => {
  const output = await app.shell(
    chat,
    `python3 - <<'END'
import sys, yaml, pypdf, matplotlib.pyplot as plot
from reportlab.pdfgen.canvas import Canvas
plot.plot(yaml.safe_load("[19, 21, 20]")); plot.title("Hall"); plot.savefig("chart.png")
page = Canvas("report.pdf"); page.drawImage("chart.png", 0, 0); page.drawString(50, 700, "Heating"); page.save()
print(sys.version_info[:2], pypdf.PdfReader("report.pdf").pages[0].extract_text())
END`,
  );
  assert.match(output, /\(3, 14\) Heating/);
  assert.doesNotMatch(output, /warning|error/i);
  assert.match(read(chat, 'chart.png'), /^.PNG/);
});
