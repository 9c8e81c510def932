import type { Api } from './api.ts';
import { type Body, call, itemsOf } from './client.ts';

export const fetchServers = (api: Api) => itemsOf(call(api, 'GET mcp/servers'));
export const previewServer = (api: Api, body: Body<'POST mcp/preview'>) => call(api, 'POST mcp/preview', { body });
export const addServer = (api: Api, body: Body<'POST mcp/servers'>) => call(api, 'POST mcp/servers', { body });
export const updateServer = (api: Api, id: string, body: Body<'PATCH mcp/servers/:id'>) =>
  call(api, 'PATCH mcp/servers/:id', { id, body });
export const testServer = (api: Api, id: string) => call(api, 'POST mcp/servers/:id/test', { id });
export const removeServer = (api: Api, id: string) => call(api, 'DELETE mcp/servers/:id', { id });
export const startServerSignIn = (api: Api, id: string, body: Body<'POST mcp/servers/:id/sign-in'>) =>
  call(api, 'POST mcp/servers/:id/sign-in', { id, body });
export const finishServerSignIn = (api: Api, body: Body<'POST mcp/sign-in'>) => call(api, 'POST mcp/sign-in', { body });

export const fetchPackages = (api: Api) => itemsOf(call(api, 'GET mcp/packages'));
export const addPackageServer = (api: Api, body: Body<'POST mcp/package-servers'>) =>
  call(api, 'POST mcp/package-servers', { body });
export const stageRevision = (api: Api, id: string, revision: string) =>
  call(api, 'POST mcp/servers/:id/staged', { id, body: { revision } });
export const unstageRevision = (api: Api, id: string) => call(api, 'DELETE mcp/servers/:id/staged', { id });
export const swapRevision = (api: Api, id: string, revision: string) =>
  call(api, 'POST mcp/servers/:id/swap', { id, body: { revision } });
