import { addFile } from '../../../files/write.ts';
import { type PreparedCall, textResult } from '../../../gate/tool.ts';
import type { TurnContext } from '../../../gate/turn-context.ts';
import type { Quota } from '../../../workspaces/quota.ts';

export interface Table {
  columns: string[];
  rows: unknown[][];
}

/** A state is text even when it is a number, and "-3.5" is no formula. */
const FORMULA = /^(?!-\d+(\.\d+)?(e[+-]?\d+)?$)\s*[=+\-@]|^[\t\r]/i;

export async function csvOf({ columns, rows }: Table): Promise<string> {
  const { default: papa } = await import('papaparse');
  const cells = rows.map((row) => row.map((cell) => (cell && typeof cell === 'object' ? JSON.stringify(cell) : cell)));
  return `${papa.unparse([columns, ...cells], { escapeFormulae: FORMULA })}\r\n`;
}

/** A call that saves a table in the workspace, where the model can analyse it without reading it. */
export function exportCall(name: string, read: () => Promise<Table>, turn: TurnContext, quota: Quota): PreparedCall {
  return {
    alters: true,
    writes: true,
    subject: `${name} as CSV`,
    async run() {
      const table = await read();
      const csv = await csvOf(table);
      await quota.checkWorkspace(turn.workspace, Buffer.byteLength(csv));
      const file = await addFile(turn.workspace, `exports/${name}.csv`, csv);
      return textResult({ file, columns: table.columns, rows: table.rows.length });
    },
  };
}
