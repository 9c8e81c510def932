// An administrator's steps towards host access.
import type { BridgeClient } from '../../dev/stack/bridge-client.ts';

export const HOST_SLUG = 'local_codex_host_access';

export interface Announced {
  ip_address: string;
  port: number;
  key: string;
}

export function hostConsent(bridge: BridgeClient) {
  return {
    /** What the integration does with an announcement. */
    offer: ({ ip_address, port, key }: Announced, slug = HOST_SLUG) =>
      bridge.post('/link/host/offers', { slug, ip_address, port, key }),
    pair: () => bridge.post('/v1/host/pairing', { slug: HOST_SLUG }),
    acknowledge: async () => bridge.post('/v1/host/grant', { warning_id: (await bridge.get('/v1/host')).warning.id }),
    select: ({ id }: { id: string }, asks = 'always') => bridge.post('/v1/host/selections', { kind: 'chat', id, asks }),
    revoke: () => bridge.delete('/v1/host/grant'),
  };
}
