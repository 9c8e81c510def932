import { isConfig, isScalar, listed, MAX_DEPTH, words } from './config.ts';

const KINDS = words('and or not state numeric_state screen user view_columns location time sun zone');
/** None of these takes a template, as `for`, `value_template` and a written `enabled` do. */
const FIELDS = words(`
  condition alias note entity entity_id attribute state state_not match above below media_query users min max locations
  zone after before after_offset before_offset weekdays`);

/** Whether a condition only compares, so that Home Assistant may judge it before approval. */
export function isPlainCondition(condition: unknown, depth = 0): boolean {
  if (!isConfig(condition) || depth > MAX_DEPTH) return false;
  const { condition: kind = 'state', conditions, enabled = true, ...fields } = condition;
  return (
    typeof kind === 'string' &&
    KINDS.has(kind) &&
    typeof enabled === 'boolean' &&
    Object.entries(fields).every(([name, value]) => FIELDS.has(name) && listed(value).every(isScalar)) &&
    listed(conditions).every((inner) => isPlainCondition(inner, depth + 1))
  );
}
