// Builds seccomp filters in classic BPF, as bubblewrap's --add-seccomp-fd takes them.

const AUDIT_ARCH = { x64: 0xc000_003e, arm64: 0xc000_00b7 };
export type Architecture = keyof typeof AUDIT_ARCH;

export interface Denial {
  /** The system call's number on each architecture that has it. */
  call: Partial<Record<Architecture, number>>;
  errno: number;
  /** Denies the call only if the low 32 bits of this argument have any, or none, of these bits set. */
  when?: { argument: number } & ({ anyBitOf: number } | { noBitOf: number });
}

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];

const INSTRUCTION_BYTES = 8;
/** Offsets in the kernel's seccomp_data. */
const FIELD = { call: 0, architecture: 4, arguments: 16 };
const ALLOW = 0x7fff_0000;
const FAIL_WITH = 0x0005_0000;
const KILL_PROCESS = 0x8000_0000;
/** x32 programs reach the same calls by numbers with this bit set. */
const X32_BIT = 0x4000_0000;

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const answer = (verdict: number): Instruction => [0x06, 0, 0, verdict];
const ifEqual = (value: number, then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const unlessEqual = (value: number, then: Instruction[]): Instruction[] => [[0x15, then.length, 0, value], ...then];
const ifAnyBit = (bits: number, then: Instruction[]): Instruction[] => [[0x45, 0, then.length, bits], ...then];
const ifNoBit = (bits: number, then: Instruction[]): Instruction[] => [[0x45, then.length, 0, bits], ...then];

function deny({ call, errno, when }: Denial, architecture: Architecture): Instruction[] {
  const number = call[architecture];
  if (number === undefined) return [];
  const fail = [answer(FAIL_WITH | errno)];
  const test = when && ('anyBitOf' in when ? ifAnyBit(when.anyBitOf, fail) : ifNoBit(when.noBitOf, fail));
  const body = test ? [load(FIELD.arguments + 8 * when.argument), ...test] : fail;
  return [load(FIELD.call), ...ifEqual(number, body)];
}

/** Allows all but `denials`. A call by another architecture's numbers would slip past them, so it ends the process. */
export function seccompFilter(denials: Denial[], architecture: Architecture): Buffer {
  const program = [
    load(FIELD.architecture),
    ...unlessEqual(AUDIT_ARCH[architecture], [answer(KILL_PROCESS)]),
    load(FIELD.call),
    ...ifAnyBit(X32_BIT, [answer(KILL_PROCESS)]),
    ...denials.flatMap((denial) => deny(denial, architecture)),
    answer(ALLOW),
  ];
  const bytes = Buffer.alloc(program.length * INSTRUCTION_BYTES);
  let offset = 0;
  for (const [code, skipIfTrue, skipIfFalse, operand] of program) {
    offset = bytes.writeUInt16LE(code, offset);
    offset = bytes.writeUInt8(skipIfTrue, offset);
    offset = bytes.writeUInt8(skipIfFalse, offset);
    offset = bytes.writeUInt32LE(operand, offset);
  }
  return bytes;
}
