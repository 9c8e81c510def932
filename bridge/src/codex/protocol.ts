import type { ClientRequest, InitializeResponse, ServerNotification } from './generated/index.ts';
import type * as v2 from './generated/v2/index.ts';

/** The generator does not pair requests with their results, so the ones in use are paired here. */
interface Results {
  initialize: InitializeResponse;
  'account/read': v2.GetAccountResponse;
  'account/login/start': v2.LoginAccountResponse;
  'account/login/cancel': v2.CancelLoginAccountResponse;
  'account/logout': v2.LogoutAccountResponse;
  'account/rateLimits/read': v2.GetAccountRateLimitsResponse;
  'model/list': v2.ModelListResponse;
  'modelProvider/capabilities/read': v2.ModelProviderCapabilitiesReadResponse;
  'command/exec': v2.CommandExecResponse;
  'config/read': v2.ConfigReadResponse;
  'configRequirements/read': v2.ConfigRequirementsReadResponse;
  'hooks/list': v2.HooksListResponse;
  'thread/start': v2.ThreadStartResponse;
  'thread/resume': v2.ThreadResumeResponse;
  'thread/loaded/list': v2.ThreadLoadedListResponse;
  'thread/read': v2.ThreadReadResponse;
  'thread/delete': v2.ThreadDeleteResponse;
  'thread/unsubscribe': v2.ThreadUnsubscribeResponse;
  'thread/inject_items': v2.ThreadInjectItemsResponse;
  'thread/items/list': v2.ThreadItemsListResponse;
  'thread/backgroundTerminals/clean': v2.ThreadBackgroundTerminalsCleanResponse;
  'turn/start': v2.TurnStartResponse;
  'turn/steer': v2.TurnSteerResponse;
  'skills/list': v2.SkillsListResponse;
  'turn/interrupt': v2.TurnInterruptResponse;
}

export type Method = keyof Results;
export type Params<M extends Method> = Extract<ClientRequest, { method: M }>['params'];
export type Result<M extends Method> = Results[M];
export type Notification = ServerNotification;
export type { v2 };
