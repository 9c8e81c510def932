import { fresh } from '../../dev/eval/homes/fresh/index.ts';
import { testChecks } from './checks.ts';

await testChecks(fresh);
