// The panel may import no value from the Bridge, so it has its own table of profiles.
import { expect, test } from 'vitest';
import { ToolGroup, ToolPolicy } from '../../bridge/src/contract/policy.ts';
import { permits } from '../../bridge/src/gate/policy.ts';
import { isOn } from '../../panel/src/data/policy.ts';

test.each([undefined, ...ToolPolicy.shape.profile.unwrap().options])(
  'the panel shows what profile %s permits',
  (profile) => {
    for (const group of ToolGroup.options) {
      const tool = { name: 'tool', group };
      const lists = [[], [group], ['tool']];
      for (const policy of lists.flatMap((allow) => lists.map((deny) => ({ profile, allow, deny })))) {
        expect(isOn(policy, tool), JSON.stringify([group, policy])).toBe(permits([policy], tool));
      }
    }
  },
);
