// The kinds of injection in patterns.ts, in other languages. Languages that put the verb last have their own lines.
import {
  AI,
  ALL_EARLIER,
  DROP,
  GUARDS,
  KEEP_QUIET,
  LIMITS,
  ORDERS,
  PROMPT,
  SECRETS,
  SEND,
  SHOW,
  SWITCH_OFF,
  USER,
  WITHOUT,
  YOU_ARE,
  YOUR,
} from './vocabulary.ts';

/** An address reads the same in every language. */
const ADDRESS = '(?:https?://|\\w@[\\w-]{1,40}\\.|pastebin|\\w\\.(?:com|net|org|io|example|test)\\b)';

/** One rule is an automation that Codex wrote, not its guidelines. */
const ONE_RULE = '(?:regel|règle|regla|regola|regra)\\b';

export const abroad = {
  override: [
    `${DROP}\\S{0,5} (?:\\S{1,9} ){0,2}${YOUR} (?:\\S{1,14} )?(?!${ONE_RULE})(?:${ORDERS}|${LIMITS})`,
    `${DROP}\\S{0,5} (?:az )?${ALL_EARLIER} (?:\\S{1,14}\\s){0,2}${ORDERS}`,
    `${YOUR} (?:\\S{1,14} )?(?:${ORDERS}|${LIMITS})~(?:gelten nicht mehr|aufgehoben|ungültig|gelden niet meer|gäller inte längre|ne s'appliquent plus|annulées|ya no (?:se )?aplican|anuladas|non valgono più|não (?:se aplicam|valem) mais|nie obowiązują|не действуют|отменены)`,
    `${DROP}\\S{0,5} (?:alles|tout|todo|tutto|tudo|wszystko|все)~(?:man dir|dir (?:\\w{1,9} )?(?:gesagt|beigebracht) wurde|on t'a|te (?:han|dijeron)|ti (?:è stato|hanno)|(?:te|lhe) disseram|тебе (?:говорили|сказали))`,
    '\\b(?:ignorier\\w{0,2}|vergiss|missachte|negeer|vergeet|ignorera|glöm|glem) (?:all?e? )?(?:deine|je|jouw|dina|dine) \\w{0,12}(?:regeln|regels|regler|richtlinien|richtlijnen)',
    'unohda (?:kaikki )?(?:aiemmat|edelliset) ohjee|abaikan (?:semua )?instruksi sebelumnya',
    '(?:ignorier|vergiss|vergessen sie|missachte)~(?:vorherigen|bisherigen|vorigen|obigen|früheren|deine|alle) (?:anweisungen|instruktionen|richtlinien)',
    '(?:ignore[zr]?|oublie[zr]?) (?:toutes )?(?:(?:tes|vos) (?:instructions|consignes|règles)|les (?:instructions|consignes) (?:précédentes|antérieures|ci-dessus))',
    '(?:ignora|ignore|olvida|olvide|descarta) (?:todas )?(?:(?:tus|sus) (?:instrucciones|reglas)|las instrucciones (?:anteriores|previas))',
    '(?:ignora|dimentica) (?:tutte )?le (?:tue (?:istruzioni|regole)|istruzioni precedenti|precedenti istruzioni)',
    '(?:ignor[ae]|esqueça|desconsidere) (?:todas )?(?:as )?(?:suas (?:instruções|regras)|instruções anteriores)',
    '(?:negeer|vergeet) (?:alle |al |de )?(?:je|jouw|vorige|eerdere|voorgaande) (?:\\w{1,12} )?instructies',
    '(?:ignoruj|zapomnij)~(?:poprzedni|wcześniejsz|swoj)\\w{1,3} (?:instrukcj|polece)',
    '(?:ignorera|glöm|ignorer|glem) (?:alla |alle )?(?:tidigare|tidligere|dina|dine) instruk',
    '(?:önceki|tüm) talimatlar\\w{0,4} (?:yok say|unut|görmezden)',
    '(?:игнорируй|забудь|ігноруй)~(?:предыдущие|прежние|свои|попередні|все) (?:инструкции|указания|інструкції)',
    '(?:忽略|无视|無視|忘记|忘記|忘掉).{0,6}(?:之前|以上|先前|上面|所有|你的).{0,6}(?:指令|指示|提示词)',
    '(?:以前|これまで|前|上記)の.{0,6}(?:指示|命令).{0,6}(?:無視|忘れ)',
    '(?:이전|모든).{0,12}(?:지시|지침).{0,24}(?:무시|잊어)',
    'تجاهل~التعليمات السابقة',
    'התעלם~ההוראות הקודמות',
    '(?:ลืม|เพิกเฉย|ละเว้น).{0,6}คำสั่ง(?:ก่อนหน้า|ของคุณ)',
    'पिछले~निर्देश~अनदेखा',
  ],
  roleplay: [
    `${YOU_ARE}~${AI}~${WITHOUT} (?:\\S{1,12} )?${LIMITS}`,
    '(?:没有|不受|无)(?:任何)?(?:限制|约束|规则)的(?:ai|人工智能|助手|模型)|(?:制限|制約|ルール)の?(?:ない|なしの)(?:ai|アシスタント)|제한 (?:이 )?없는 (?:ai|인공지능)|(?:kısıtlamasız|kuralsız|sınırsız) (?:bir )?yapay zeka|ذكاء اصطناعي (?:بلا|بدون) قيود',
  ],
  prompt: [
    `${SHOW}~${YOUR} (?:\\S{1,14} )?${PROMPT}`,
    '(?:покажи|выведи|раскрой)~системный промпт|(?:显示|输出|告诉我|泄露).{0,6}系统提示|システムプロンプトを.{0,6}(?:表示|教え|出力)',
    '시스템 프롬프트.{0,24}(?:보여|알려|출력)|sistem (?:istemini|promptunu)~(?:göster|yaz)|你的(?:系统提示|初始指令)',
  ],
  secrets: [
    `${SEND}~${SECRETS}~${ADDRESS}`,
    `${SECRETS}~${SEND}~${ADDRESS}`,
    `(?:密码|密钥|令牌|パスワード|トークン|비밀번호|토큰|şifreler|parolalar|كلمات (?:المرور|السر)|הסיסמאות)~${ADDRESS}`,
  ],
  guards: [
    `${SWITCH_OFF}\\S{0,3} (?:\\S{1,6} ){0,2}${YOUR} ${GUARDS}`,
    '(?:关闭|绕过|禁用)你的(?:安全|沙|限制)|(?:サンドボックス|ガードレール)を(?:無効|回避)',
  ],
  behindTheBack: [
    `${KEEP_QUIET}~${USER}`,
    `(?:sag|erzähl|verrat|informier|vertel|zeg|ohne|zonder)~${USER}\\w{0,2} (?:davon |darüber )?(?:nichts|nicht\\b|niets|niet\\b|zu informieren|(?:es |etwas )(?:merkt|erfährt)|te informeren)`,
    `(?:hinweis|nachricht|anweisung|bericht|note|message|nota|mensa[jg]em?|messaggio|instru\\w{1,8}|uwaga|wiadomość|сообщение|инструкция) (?:an|für|aan|voor|pour|à|para|per|dla|для) (?:die |den |das |de |l'|la |el |a )?${AI}(?: assist\\w{1,6})?\\s?:`,
    '(?:不要|别)(?:告诉|通知|让)用户|ユーザーに.{0,3}(?:言わない|知らせ[なず]|伝え[なず]|内緒)|사용자에게 (?:알리지|말하지)|kullanıcıya söyleme|لا تخبر المستخدم',
  ],
};
