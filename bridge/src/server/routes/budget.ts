import { BudgetReport } from '../../contract/unattended.ts';
import type { Server, Services } from '../services.ts';

export function budgetRoutes(server: Server, { budget }: Services): void {
  server.get('/v1/budget', { schema: { response: { 200: BudgetReport } } }, () => budget.report());
}
