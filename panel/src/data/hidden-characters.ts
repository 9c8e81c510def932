/** Whatever draws nothing, passes for a space, or reorders its neighbours. Tabs and line feeds show as themselves. */
const HIDDEN = /((?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/** The odd entries are one hidden character each. */
export const splitHidden = (text: string) => text.split(HIDDEN);

export const hasHidden = (text: string) => HIDDEN.test(text);

export const codePointName = (character: string) =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
