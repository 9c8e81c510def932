export const privacy = {
  'security.tab.privacy': 'Privacy',
  'privacy.title': 'See an entity as Codex does',
  'privacy.help': 'This is what goes to OpenAI when Codex reads the entity. Looking here sends nothing.',
  'privacy.entity': 'Entity',
  'privacy.example': 'lock.front_door',
  'privacy.show': 'Show',
  'privacy.shown': 'Codex can read {entity}. It gets this:',
  'privacy.hidden':
    '{entity} is hidden from Codex. It has the label for hiding, is a password field, or takes its value from a hidden entity. Codex gets only this:',
  'privacy.unknown': 'Your home has no entity {entity}. Codex gets this:',
  'privacy.not_an_id': 'Choose an entity from the list, or type its id.',
};
