import { randomBytes } from 'node:crypto';
import { type Connection, createConnection, createLongLivedTokenAuth } from 'home-assistant-js-websocket';
import type { HomeAccess } from '../../bridge/src/contract/home.ts';

export interface Login {
  username: string;
  password: string;
}

export interface Accounts {
  login: Login;
  adminToken: string;
  /** Belongs to a user who is not an administrator. */
  userToken: string;
}

export interface BridgeAddress {
  url: string;
  token: string;
}

/** The integration's options. */
export interface HomeOptions {
  access: HomeAccess;
  hidden_label?: string;
  app_logs?: string[];
  dial_out?: boolean;
}

interface FlowStep {
  type: string;
  flow_id: string;
  step_id?: string;
  reason?: string;
  errors?: object;
}

async function call<T>(url: string, token: string | null, body?: object): Promise<T> {
  const response = await fetch(url, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    ...(body && { method: 'POST', body: body instanceof URLSearchParams ? body : JSON.stringify(body) }),
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as T;
}

const newLogin = (username: string): Login => ({ username, password: randomBytes(9).toString('base64url') });

export async function withSocket<T>(url: string, token: string, use: (socket: Connection) => Promise<T>): Promise<T> {
  const socket = await createConnection({ auth: createLongLivedTokenAuth(url, token) });
  try {
    return await use(socket);
  } finally {
    socket.close();
  }
}

/** A login's own token lasts half an hour, and a stack may be kept for months. */
async function lastingToken(url: string, code: string): Promise<string> {
  const form = new URLSearchParams({ grant_type: 'authorization_code', code, client_id: `${url}/` });
  const { access_token } = await call<{ access_token: string }>(`${url}/auth/token`, null, form);
  return withSocket(url, access_token, (socket) =>
    socket.sendMessagePromise<string>({ type: 'auth/long_lived_access_token', client_name: 'Stack', lifespan: 3650 }),
  );
}

async function addMember(url: string, adminToken: string): Promise<string> {
  const login = newLogin('member');
  await withSocket(url, adminToken, async (socket) => {
    const { user } = await socket.sendMessagePromise<{ user: { id: string } }>({
      type: 'config/auth/create',
      name: 'Member',
      group_ids: ['system-users'],
    });
    await socket.sendMessagePromise({ type: 'config/auth_provider/homeassistant/create', user_id: user.id, ...login });
  });
  const client_id = `${url}/`;
  const { flow_id } = await call<{ flow_id: string }>(`${url}/auth/login_flow`, null, {
    client_id,
    redirect_uri: client_id,
    handler: ['homeassistant', null],
  });
  const { result } = await call<{ result: string }>(`${url}/auth/login_flow/${flow_id}`, null, { client_id, ...login });
  return lastingToken(url, result);
}

/** Creates the owner and one ordinary user. */
export async function onboard(url: string): Promise<Accounts> {
  const login = newLogin('admin');
  const { auth_code } = await call<{ auth_code: string }>(`${url}/api/onboarding/users`, null, {
    client_id: `${url}/`,
    name: 'Admin',
    language: 'en',
    ...login,
  });
  const adminToken = await lastingToken(url, auth_code);
  return { login, adminToken, userToken: await addMember(url, adminToken) };
}

/** Adds the integration through its config flow, or reconfigures the entry that is there and keeps its options. */
export async function connectBridge(
  url: string,
  adminToken: string,
  bridge: BridgeAddress,
  access: HomeAccess = 'off',
): Promise<void> {
  const api = `${url}/api/config/config_entries`;
  const [entry] = await call<{ entry_id: string }[]>(`${api}/entry?domain=codex_bridge`, adminToken);
  const { flow_id } = await call<{ flow_id: string }>(`${api}/flow`, adminToken, {
    handler: 'codex_bridge',
    entry_id: entry?.entry_id,
  });
  let result = await call<FlowStep>(`${api}/flow/${flow_id}`, adminToken, {
    url: bridge.url,
    token: bridge.token,
  });
  if (result.step_id === 'home') result = await call<FlowStep>(`${api}/flow/${flow_id}`, adminToken, { access });
  if (result.type !== 'create_entry' && result.reason !== 'reconfigure_successful') {
    throw new Error(`Home Assistant did not accept the Bridge: ${JSON.stringify(result.errors ?? result.reason)}`);
  }
}

/** Fills in the integration's options form, which reloads it if they differ. */
export async function setHomeOptions(url: string, adminToken: string, options: HomeOptions): Promise<void> {
  const api = `${url}/api/config/config_entries`;
  const [entry] = await call<{ entry_id: string }[]>(`${api}/entry?domain=codex_bridge`, adminToken);
  const { flow_id } = await call<FlowStep>(`${api}/options/flow`, adminToken, { handler: entry?.entry_id });
  await call(`${api}/options/flow/${flow_id}`, adminToken, options);
}

/** True once start-up has ended and the integration's entry, if there is one, has loaded. */
export async function isRunning(url: string, adminToken: string): Promise<boolean> {
  const { state } = await call<{ state: string }>(`${url}/api/core/state`, adminToken);
  const entries = await call<{ state: string }[]>(
    `${url}/api/config/config_entries/entry?domain=codex_bridge`,
    adminToken,
  );
  return state === 'RUNNING' && entries.every((entry) => entry.state === 'loaded');
}
