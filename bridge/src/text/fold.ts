/** Letters that Unicode does not split into a plain one and a mark, as people type them on another keyboard. */
const PLAIN: Record<string, string> = {
  ...{ ø: 'o', ł: 'l', đ: 'd', ð: 'd', ħ: 'h', ı: 'i', ŧ: 't', ŋ: 'n' },
  ...{ ß: 'ss', æ: 'ae', œ: 'oe', þ: 'th', ς: 'σ' },
};
const SPECIAL = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');

export const plainLetters = (lowerCase: string) => lowerCase.replace(SPECIAL, (letter) => PLAIN[letter] ?? letter);

/** Lower case without accents, for searching: "kjokken" finds "Kjøkken". */
export const folded = (text: string) => plainLetters(text.normalize('NFKD').toLowerCase().replace(/\p{M}/gu, ''));
