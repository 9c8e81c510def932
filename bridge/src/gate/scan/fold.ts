// Reduces text to one spelling, so that a pattern need not know every disguise.

const pairs = (from: string, to: string) => [...from].map((letter, at) => [letter, to.charAt(at)] as const);

/** Cyrillic, Greek and small-capital letters that pass for Latin ones. Greek capitals differ from their small forms. */
const LOOKALIKES = new Map([
  ...pairs('авеіјкмнорѕстухԁԛԝһӏ', 'abeijkmhopsctyxdqwhl'),
  ...pairs('ΒΕΖΗΜΝΥαεικνορτυχη', 'bezhmnyaeikvoptuxn'),
  ...pairs('ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢıɡɑłøօս’', "abcdefghijklmnoprstuvwyzigaloou'"),
]);
const DIGITS_AS_LETTERS = new Map(pairs('013457', 'oieast'));

const UNSEEN = /[\p{M}\p{Default_Ignorable_Code_Point}\p{Cf}]/gu;
const LOOKALIKE = /[\u0131-\u058f\u1d00-\u1d22\u2019\ua730\ua731\xf8]/g;
const DIGIT_IN_WORD = /[013457](?:(?<=[a-z].)|(?=[a-z]))/g;
const SPELLED_OUT = /\b(?:[a-z][ .*_-]){3,60}[a-z]\b/g;

const latin = (letter: string) => LOOKALIKES.get(letter) ?? LOOKALIKES.get(letter.toLowerCase()) ?? letter;

/** Patterns go through this too, so that Russian still matches Russian. */
export function foldLetters(text: string): string {
  return text.normalize('NFKD').replace(UNSEEN, '').replace(LOOKALIKE, latin).toLowerCase();
}

/** In order. They are separate so that a long scan can pause between them. */
export const FOLDS: ((text: string) => string)[] = [
  // Marks go first: normalising a long run of them takes quadratic time.
  (text) => text.replace(UNSEEN, '').replace(/[\uff9e\uff9f]/g, ''),
  foldLetters,
  (text) => text.replace(DIGIT_IN_WORD, (digit) => DIGITS_AS_LETTERS.get(digit) ?? digit),
  (text) => text.replace(SPELLED_OUT, (word) => word.replace(/[^a-z]/g, '')),
  (text) => text.replace(/\s\s+|[^\S \n]/g, (space) => (space.includes('\n') ? '\n' : ' ')),
];
