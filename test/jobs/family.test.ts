import { family } from '../../dev/eval/homes/family/index.ts';
import { testChecks } from './checks.ts';

await testChecks(family);
