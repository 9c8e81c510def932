/** Who asked. The token alone counts as an attended administrator with no name. */
export interface Actor {
  id: string | null;
  name: string | null;
  /** False when no person is there to answer a question. */
  attended: boolean;
}
