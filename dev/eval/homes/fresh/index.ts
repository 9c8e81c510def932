export { family as fresh } from '../family/index.ts';
