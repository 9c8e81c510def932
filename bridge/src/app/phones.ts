import { Phones } from '../phones/phones.ts';
import { Pushes, type PushParts } from '../phones/pushes.ts';

export function wirePhones(parts: Omit<PushParts, 'phones'> & { started: AsyncDisposableStack }) {
  const phones = new Phones(parts.home);
  const pushes = new Pushes({ ...parts, phones });
  parts.started.defer(() => pushes.stop());
  return { phones, pushes };
}
