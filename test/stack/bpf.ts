/** Runs classic BPF on a seccomp_data. */
export function interpret(program: Buffer, audit: number, call: number, ...args: number[]): number {
  const data: Record<number, number> = {
    0: call,
    4: audit,
    ...Object.fromEntries(args.map((value, index) => [16 + 8 * index, value])),
  };
  let accumulator = 0;
  for (let at = 0; ; at += 8) {
    const [code, operand] = [program.readUInt16LE(at), program.readUInt32LE(at + 4)];
    if (code === 0x06) return operand;
    if (code === 0x20) accumulator = data[operand] ?? 0;
    else if (code === 0x15) at += 8 * program.readUInt8(at + (accumulator === operand ? 2 : 3));
    else if (code === 0x45) at += 8 * program.readUInt8(at + (accumulator & operand ? 2 : 3));
    else throw new Error(`Unknown instruction ${code}`);
  }
}
