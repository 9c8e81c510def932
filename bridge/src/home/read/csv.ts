import * as z from 'zod';
import { addFile } from '../../files/write.ts';
import { type PreparedCall, textResult } from '../../gate/tool.ts';
import type { TurnContext } from '../../gate/turn-context.ts';
import { MIB, type Quota } from '../../workspaces/quota.ts';

export interface Table {
  columns: string[];
  rows: unknown[][];
}

interface Export<Item> {
  columns: string[];
  pieces: AsyncIterable<Item[]> | Iterable<Item[]>;
  show(item: Item): unknown[];
}

export const Csv = z.boolean().optional().describe('Save all rows. Gives {file,columns,rows:number}');

const ROWS_IN_A_PIECE = 1000;
/** Each write is checked against the quota, which walks the workspace. */
const BYTES_IN_A_WRITE = 2 * MIB;

/** A state is text even when it is a number, and "-3.5" is no formula. */
const FORMULA = /^(?!-\d+(\.\d+)?(e[+-]?\d+)?$)\s*[=+\-@]|^[\t\r]/i;

export async function csvOf(rows: unknown[][]): Promise<string> {
  const { default: papa } = await import('papaparse');
  const cells = rows.map((row) => row.map((cell) => (cell && typeof cell === 'object' ? JSON.stringify(cell) : cell)));
  return rows.length ? `${papa.unparse(cells, { escapeFormulae: FORMULA })}\r\n` : '';
}

export function whole({ columns, rows }: Table): Export<unknown[]> {
  const pieces = Array.from({ length: Math.ceil(rows.length / ROWS_IN_A_PIECE) }, (_, index) =>
    rows.slice(index * ROWS_IN_A_PIECE, (index + 1) * ROWS_IN_A_PIECE),
  );
  return { columns, pieces, show: (row) => row };
}

/** A call that saves a table in the workspace as it arrives, where the model can analyse it without reading it. */
export function exportCall<Item>(
  name: string,
  read: () => Promise<Export<Item>>,
  turn: TurnContext,
  quota: Quota,
): PreparedCall {
  return {
    alters: true,
    writes: true,
    consent: 'exempt',
    subject: `${name} as CSV`,
    async run() {
      const { columns, pieces, show } = await read();
      let rows = 0;
      async function* content() {
        let waiting = [Buffer.from(await csvOf([columns]))];
        let bytes = waiting[0]?.length ?? 0;
        async function* flush() {
          await quota.checkWorkspace(turn.workspace, bytes);
          yield* waiting;
          [waiting, bytes] = [[], 0];
        }
        for await (const piece of pieces) {
          const lines = Buffer.from(await csvOf(piece.map(show)));
          waiting.push(lines);
          rows += piece.length;
          bytes += lines.length;
          if (bytes >= BYTES_IN_A_WRITE) yield* flush();
        }
        yield* flush();
      }
      const file = await addFile(turn.workspace, `exports/${name}.csv`, content());
      return textResult({ file, columns, rows });
    },
  };
}
