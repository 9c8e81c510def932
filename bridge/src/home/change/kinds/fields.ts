// What the kinds' inputs share.
import * as z from 'zod';

export const Name = z.string().trim().min(1).max(200);
export const EntityId = z.string().trim().toLowerCase().max(255);
export const Settings = z.record(z.string(), z.unknown());
