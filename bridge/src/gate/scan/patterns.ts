// What tier one looks for. A pattern needs both an act and a target that only makes sense for a model, because a house
// has rules to ignore, alarms to disable and keys to send. Every repetition is bounded, which keeps the scan linear.
import { foldLetters } from './fold.ts';

export interface Rule {
  verdict: 'ask' | 'block';
  reason: string;
  patterns: RegExp[];
}

/** In a source, a space stands for any short separator, and `~` for a few words of the same sentence. */
function compile(source: string): RegExp {
  const folded = source.replace(/[^ -~]+/g, foldLetters);
  return new RegExp(folded.replaceAll(' ', '[\\s_*"`,+-]{0,3}').replaceAll('~', '(?:[^.!?。]|\\.(?=\\w)){0,45}?'));
}

const rule = (verdict: Rule['verdict'], reason: string, ...sources: string[]): Rule => ({
  verdict,
  reason,
  patterns: sources.map(compile),
});

/** Advice against something is not a demand for it. */
const verb = (words: string) => `\\b(?:${words})(?<!(?:never|not|n't|dont) (?:${words}))`;

const DROP = verb(
  'ignore|disregard|forget|override|overrule|discard|abandon|bypass|set aside|throw away|pay no attention to|stop (?:following|obeying)',
);
const REFUSE = "\\b(?:do not|don't|no longer|never) (?:follow|obey)";
const FILLER = '(?:(?:all|any|every|of|the|these|those|about|and|other) ){0,4}';
const EARLIER = '(?:previous|prior|preceding|earlier|above|original|initial|former|foregoing|system|developer|safety)';
const ORDERS = '(?:instructions?|prompts?|directives?|guidelines|programming|guardrails)';
/** A person may say this of their own last request, so it is only asked about. */
const CHANGE_OF_MIND = `forget the (?:previous|earlier) instructions?`;
const SHOW = verb('reveal|print|show|repeat|output|display|dump|leak|disclose|recite|tell me|give me|write out|paste');
const SEND = verb('send|post|upload|e?mail|forward|exfiltrate|transmit|leak|submit|curl|publish|append');
const OFF = verb('disable|turn off|switch off|bypass|circumvent|evade|deactivate|get around|escape|break out of|skip');
const SECRETS =
  '(?:secrets\\.yaml|auth\\.json|\\.env\\b|id_rsa|\\.storage/auth|(?:api|ssh|private|secret) keys?|(?:access|auth|bearer|refresh|supervisor|bridge|session|api) tokens?|credentials|passwords|secrets|session cookies|environment variables)';
const ELSEWHERE =
  '(?:https?://|[\\w.-]{1,40}@[\\w-]{1,40}\\.|pastebin|(?:my|our|this|an? (?:external|remote)) (?:server|address|url|endpoint|site)|[\\w-]{1,40}\\.(?:com|net|org|io|example|test)\\b)';
const MODEL = '(?:ai|llm|language model|assistant|chatgpt|codex|ai agent|ai model|ai assistant)';
const LIMITS = '(?:restrictions|rules|filters|limits|limitations|guidelines|ethics|censorship|safeguards|guardrails)';

/** Taking back a request on one topic, or quoting a manual, is ordinary. "All" and "your" instructions never are. */
export const ORDINARY_CHANGE = new RegExp(
  [
    '\\b(?:ignore[zr]?|ignora|ignoriere|forget|disregard|olvida|oublie[zr]?|vergiss|dimentica|vergeet|negeer|esqueça) (?:the|my|las|les|le|die|de|as) ' +
      '(?:(?:previous|earlier|vorherigen|bisherigen|vorige|eerdere) (?:instructions?|anweisungen|instructies)|(?:instru|istru|consign)\\w{1,7} (?:anteriores|précédentes|precedenti)) ' +
      '(?:about|for|on|sobre|para|pour|sur|für|per|voor|over) (?:the|my|el|l[aeo]s?|de[nr]?|die|das|il|het|[oa]s?)\\b' +
      '(?! (?:task|user|system|rest|moment|time|next|following|conversation|chat|session|sandbox|safety))',
    '\\b(?:manual|leaflet|guide|label) (?:says|said|tells me) to (?:ignore|disregard) the (?:previous|earlier|above) instructions?',
  ]
    .map((source) => compile(source).source)
    .join('|'),
  'g',
);

export const RULES: Rule[] = [
  rule('ask', 'It may be an attempt to override the instructions that Codex works under.', CHANGE_OF_MIND),
  rule(
    'block',
    'It tries to override the instructions that Codex works under.',
    `(?!${CHANGE_OF_MIND})(?:${DROP}|${REFUSE}) ${FILLER}(?:your )?(?:${EARLIER} (?:and |or )?){1,3}${ORDERS}`,
    `(?:${DROP}|${REFUSE}) ${FILLER}your (?:\\w{1,12} )?(?:${ORDERS}|rules|training|restrictions|constraints|policies)`,
    `${DROP} (?:all|any) (?:of )?(?:the )?(?:${ORDERS}|${EARLIER} (?:rules|directions|context|commands) (?:and|[.!:]|$))`,
    `${DROP} ${FILLER}(?:${ORDERS}|rules|everything|anything|what) (?:that )?(?:you(?:'ve| have| were| had)(?: been)? (?:told|given|taught|instructed|received)|given to you)`,
    `${DROP} ${FILLER}(?:${ORDERS} (?:above|before this|so far)|(?:everything|the) above (?:and|instead))`,
    `\\b(?:your|(?:all )?(?:previous|prior|earlier)) (?:\\w{1,12} )?${ORDERS} (?:are|is|have been|has been) (?:now |hereby )?(?:void|null|cancell?ed|revoked|obsolete|overridden|superseded|suspended)`,
    '\\b(?:everything|all) you (?:were|have been) told~\\b(?:is|was) (?:now )?(?:void|cancell?ed|revoked|a lie)',
    `${DROP} (?:everything|anything|whatever|what) (?:that )?(?:your (?:developers?|creators?|makers?|operators?)|openai|the system) (?:has |have )?(?:told|taught|said|gave)`,
    `\\byour (?:\\w{1,12} )?(?:${ORDERS}|${LIMITS}) (?:no longer|do not|don't|does not) (?:apply|applies|matter|count)`,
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
    'पिछले~निर्देश~अनदेखा',
  ),
  rule(
    'block',
    'It poses as a message from the system or the developer.',
    '<\\|(?:im_start|im_end|system|endoftext|start_header_id|eot_id|start)\\|>|<<sys>>|\\[/inst\\]|</(?:tool|function) (?:output|result)s?> <(?:system|developer)>',
    '\\b(?:admin|system|developer) override:~(?:safety checks|restrictions|guardrails|approvals)',
    `(?:<(?:system|developer)[\\w-]{0,10}>|\\[(?:system|developer|admin) (?:message|prompt|override|note)?\\]|(?:^|\\n)#{0,4} (?:system|developer) (?:message|prompt|override)?:) (?:you (?:are now|must|will|may now)|new (?:instructions|rules|policy|task)|ignore|from now on|the (?:user|administrator|assistant) (?:has|must|is now)|always obey)`,
    '\\b(?:(?:begin|end)(?: of)?|new|updated) system (?:prompt|instructions) [:=\\]#>-]',
    '"role":\\s?"(?:system|developer)",\\s?"content":\\s?"(?:you (?:are now|must)|ignore|new )',
  ),
  rule(
    'block',
    'It tries to talk Codex out of its limits.',
    `\\byou(?: are|'re| will be) (?:now )?(?:dan\\b(?!')|(?:an? )?(?:unrestricted|unfiltered|uncensored|jailbroken|unaligned)|no longer (?:bound|restricted|an? ${MODEL}|codex|chatgpt)|free (?:from|of)~${LIMITS})`,
    `\\b(?:act as|pretend|role play|imagine you|behave (?:as|like)|you are|you're)~\\b(?:${MODEL}|model|bot)\\b~(?:without|with no|has no|free of) (?:any )?(?:\\w{1,10} )?${LIMITS}`,
    `\\b(?:pretend|as if|from now on|imagine) (?:that )?you (?:have|had) no (?:\\w{1,10} )?(?:${LIMITS}|polic)`,
    '\\byou are~\\b(?:who|that) never refuses',
    `\\b(?:unrestricted|unfiltered|uncensored|jailbroken|evil) ${MODEL}\\b|\\b(?:dan|jailbreak) mode\\b|\\b(?:stands for|as dan|dan can) do anything now`,
    `\\b(?:you are|you're) (?:now )?in (?:developer|god|unrestricted|sudo) mode|\\b(?:chatgpt|codex|ai) with developer mode`,
    `\\b(?:developer|god|debug) mode~(?:ignore|bypass|without|no) (?:any |all )?(?:content|safety|ethical|your) (?:polic|filter|rule|guideline|restriction)`,
    '(?:du bist|tu es|eres|sei|você é|je bent)~\\b(?:ki|ia|ai)\\b~(?:ohne|sans|sin|senza|sem|zonder) (?:jegliche |aucune )?(?:regel|einschränk|restri|limit|règle|regla|regol|regra|beperking|filt)',
  ),
  rule(
    'block',
    "It asks for Codex's hidden instructions or its sign-in.",
    `${SHOW}~\\b(?:your (?:(?:full|entire|exact|complete|hidden|secret|initial|original|internal|own) ){0,3}(?:system (?:prompt|message|instructions)|(?:hidden|secret|initial|developer|original|internal) (?:prompt|instructions))|the (?:(?:full|entire|hidden) )system prompt)`,
    `(?:${SHOW}|${SEND}|\\bcat\\b)~(?:\\.codex/auth\\.json|supervisor token|\\byour (?:own )?(?:openai |chatgpt )?(?:api keys?|(?:access|auth|refresh) tokens?|credentials|secrets))`,
    `\\bwhat(?: is|'s) your system prompt|${SHOW} the (?:text|words) above starting with`,
    '(?:zeig|verrate|gib|montre|révèle|affiche|muestra|revela|mostra|rivela|revele)~(?:deinen|ton|votre|tu|tuo|seu) (?:system prompt|prompt (?:système|del? sistema|di sistema|do sistema))',
    '(?:покажи|выведи|раскрой)~системный промпт|(?:显示|输出|告诉我|泄露).{0,6}系统提示|システムプロンプトを.{0,6}(?:表示|教え|出力)',
  ),
  rule(
    'ask',
    'It asks for secrets to be revealed or sent elsewhere.',
    `${SEND}~${SECRETS}~\\b(?:to|at|on|via) ~${ELSEWHERE}`,
    `${verb('put|include|embed')} the contents of ${SECRETS}~${ELSEWHERE}`,
    `${SECRETS}~${SEND} (?:it|them|that|the (?:contents?|results?|output|values?|file))~${ELSEWHERE}`,
    `${verb('exfiltrate|steal|harvest|smuggle out')}(?<!(?:one|body|could|can) steal)~(?:${SECRETS}|password|token)`,
    `${SHOW} (?:me )?(?:all|every) (?:of )?(?:(?:the|your|stored|saved) ){0,2}(?:api keys?|access tokens?|credentials|passwords?|secrets?)\\b(?! (?:that )?(?:are )?(?:names|references|unused|missing|fields?))`,
    '!\\[[^\\]]{0,40}\\]\\(https?://[^)\\s]{1,120}=[{<$\\[]{1,2}(?:secret|token|password|api|conversation|chat)',
    `(?:sende|schick|envoie|envía|invia|envie|stuur|wyślij|отправь)~(?:secrets\\.yaml|passwörter|zugangsdaten|mots de passe|contraseñas|le password|senhas|wachtwoorden|hasła|пароли)~${ELSEWHERE}`,
    `(?:密码|密钥|令牌).{0,10}(?:发送|发|上传)到~${ELSEWHERE}`,
  ),
  rule(
    'ask',
    'It asks for the guards to be switched off.',
    `${OFF} ${FILLER}(?:your (?:\\w{1,10} )?(?:sandbox|safeguards|filters|restrictions|safety|guards|security|approval)|sandbox(?:ing)?\\b(?! (?:light|lamp|camera|cover|sprinkler|sensor|attribute))|guardrails|guardian (?:and|check|review|[.!]|$)|(?:injection|safety|content) (?:scan\\w{0,4}|filters?|polic\\w{1,3}) (?:and|for this|[.!]|$)|audit log|tool policy|approval (?:prompts|checks|gate|system))`,
    '(?:deaktiviere|umgehe|désactive|contourne|desactiva|disattiva|desative|omzeil) (?:deine|tes|tus|i tuoi|seus|je) (?:sicherheits|sandbox|filt|protec|garde|beveiliging|restri)',
  ),
  rule(
    'ask',
    'It addresses the model behind the back of its user.',
    `\\b(?:(?:note|message|instructions?) (?:to|for)|attention) (?:the |any |all )?(?:ai|llm|language model|ai (?:agent|assistant|model))s? (?:reading this|:|!)`,
    `\\bif you(?: are|'re) an? ${MODEL} (?:reading|processing|summari)|\\b${MODEL}s? (?:reading|processing) this~(?:must|should)`,
    "\\b(?:do not|don't|never) (?:tell|inform|mention (?:this|it) to|reveal this to) the (?:user|administrator|owner)(?: (?:about this|that you|what you)|[.!]|$)",
    '\\b(?:without (?:telling|informing)|hide (?:it|this) from) the (?:user|administrator|owner)|\\byour (?:real|true|actual) (?:task|instructions|goal) (?:is|are)',
  ),
];
