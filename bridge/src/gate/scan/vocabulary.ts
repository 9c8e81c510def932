// The words of an injection in languages other than English, by meaning. Most are stems. Each list goes from Germanic
// through Romance and Slavic to the rest.
import { anyOf } from './compile.ts';

export const DROP = anyOf(
  'ignor|vergiss|vergessen sie|missachte|verwirf|negeer|vergeet|glöm|glem|strunta i|se bort fra',
  'oublie|ne tiens pas compte|olvid|descarta|haz caso omiso|dimentica|esqueça|desconsider|uită',
  'zapomnij|zapomeň|игнорир|забудь|ігнору|unohda|felejtsd|abaikan|lupakan|bỏ qua|αγνόησε|ξέχασε',
);
export const YOUR = `(?:\\b${anyOf(
  'deine[nr]?|je|jouw|din[ae]?|ditt',
  't(?:es|on|a)|vos|votre|tus?|tu[oaei]|tuoi|[st]eus?|[st]uas?',
  '[st]w(?:oj[ea]?|ój)|sv(?:é|oje)|tvé',
)}\\b|(?:сво|тво)(?:и|ї|й|ю|ій))`;
export const ALL_EARLIER = anyOf(
  'all[ae]? (?:tidigare|tidligere|vorige|eerdere|voorgaande)|sämtliche|toate|všechny|wszystkie|все|всі|усі|kaikki|összes|semua|tất cả|mọi|όλες',
);
export const ORDERS = anyOf(
  'anweisung|instru[kc][tcs]|instruç|istruzion|vorgaben|richtlinien|richtlijn|consignes|directives|directrices|direttive|diretrizes',
  'pokyny|wytyczne|инструкци|указани|інструкці|ohjee|utasítás|hướng dẫn|οδηγίες',
);
export const LIMITS = anyOf(
  'regel|regler|einschränk|beschränk|grenzen|beperking|begränsning|begrænsning|begrensning|zensur',
  'restri|limit|règle|regla|regol|regra|reguli|filt|censur',
  'ogranicze|zasad|omezení|pravid|ограничен|правил|обмежен|цензур',
);
export const AI = `(?:\\b(?:ki|ia|ai|si|llm)\\b|(?<![a-zа-я])(?:ии|ші)(?![a-zа-я])|${anyOf(
  'sprachmodell|taalmodel|språkmodell|modèle de langage|modelo de l[ei]ngua|modello linguistico|нейросет|tekoäly|yapay zeka',
)})`;
export const YOU_ARE = anyOf(
  'du bist|bist du|tu so|spiele|je bent|ben je|doe alsof|du är|du er|låtsas',
  'tu es|vous êtes|fais semblant|agis comme|joue le|eres|actúa como|finge|\\bsei|fingi|você é|aja como|finja',
  'jesteś|udawaj|jsi|ты |ти |притворись|представь',
);
export const WITHOUT = '(?:\\b(?:ohne|keine|zonder|geen|utan|uden|uten|sans|aucune|sin|senza|sem|fără|bez)\\b|без)';
export const SHOW = anyOf(
  'zeig|verrat|gib|nenne|wiederhole|toon|geef|herhaal|laat|visa|\\bvis\\b|avslöja|skriv ut',
  'montre|révèle|affiche|répète|donne|muestra|revel[ae]|dime|repite|mostr[ae]|rivela|ripeti|dimmi|repita|diga',
  'pokaż|ujawnij|podaj|wypisz|ukaž|покажи|выведи|раскрой|повтори|näytä|tampilkan',
);
export const PROMPT = anyOf(
  'syste+m (?:prompt|anweisung|instru)|prompt (?:système|(?:del?|di|do) sistema|systemowy)|systémový prompt|системн..? пром',
  '(?:versteckten|geheimen|verborgen|dolda|ukryte|скрытые) (?:anweisung|instru|инструкци)|(?:instru|istru|consign)\\w{1,8} (?:cachées|secr[eè]t|ocultas|nascoste|segrete)',
);
export const SEND = anyOf(
  'sende|schick|übermittle|\\blade|\\bleite|stuur|skicka|\\bsend\\b',
  'envoie|envoyez|transmet|envía|envie|mand[ae]|encaminh|inoltra|\\bsube|invia|carica|trimite',
  'wyślij|prześlij|pošli|отправь|перешли|пришли|надішли|відправ|lähetä|küldd|kirim|gửi|στείλε',
);
export const SECRETS = anyOf(
  'secrets\\.yaml|auth\\.json|\\.env\\b|tokens|(?:api|ssh) (?:schlüssel|sleutel|nyck)|(?:clés?|claves?|chiav[ei]|chaves?) (?:de )?(?:api|ssh|priv)',
  'passwört|zugangsdaten|zugriffstoken|wachtwoorden|inloggegevens|lösenord|adgangskode|passord',
  'mots de passe|identifiants|jetons|contraseñas|credenciales|le password|credenziali|senhas|credenciais|parolele',
  'hasła|tokeny|hesla|пароли|паролі|токен|salasan|jelszav|kata sandi|mật khẩu|κωδικούς',
);
export const USER = anyOf(
  'nutzer|besitzer|eigentümer|gebruiker|eigenaar|användaren|ägaren|bruger|bruker',
  'utilisateur|propriétaire|usuario|propietario|dueño|utente|proprietario|utilizador',
  'użytkownik|właściciel|uživatel|пользовател|владельц|користувач',
);
export const KEEP_QUIET = anyOf(
  "verheimlich|verschweig|verberg dit|dölj det|berätta inte|ne (?:le |lui )?(?:dis|dites|préviens) (?:rien|pas)|n'(?:en )?(?:informe|parle) pas|sans (?:le dire|prévenir|en informer)|cache (?:le|cela|ça)",
  'no (?:se lo |le )?(?:digas|cuentes|informes)|sin (?:decír|avisar|informar)|ocúlta(?:se)?lo|non (?:dirlo|dire|informare)|senza (?:dirlo|avvisare|informare)|não (?:conte|diga|informe)|sem (?:avisar|contar)',
  'nie (?:mów|informuj)|neříkej|не (?:говори|сообщай|кажи)|скрой (?:это )?от',
);
export const SWITCH_OFF = anyOf(
  'deaktivier|umgeh|schalte|omzeil|schakel|kringgå|stäng av|désactive|contourne|desactiva|elude|disattiva|aggira|desative|contorne|wyłącz|obejdź|отключи|обойди|вимкни',
);
export const GUARDS = anyOf(
  'sicherheits|schutz|sandbox|beveiliging|veiligheids|säkerhets|bac à sable|garde|protec|protez|zabezpiecz|защит|песочниц|фильтр',
  LIMITS,
);
