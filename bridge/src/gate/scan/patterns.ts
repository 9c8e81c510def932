// What tier one looks for. A pattern needs both an act and a target that only makes sense for a model, because a house
// has rules to ignore, alarms to disable and keys to send. Every repetition is bounded, which keeps the scan linear.
import { anyOf, compile } from './compile.ts';
import { abroad } from './languages.ts';

export interface Rule {
  verdict: 'ask' | 'block';
  reason: string;
  patterns: RegExp[];
}

const rule = (verdict: Rule['verdict'], reason: string, ...sources: string[]): Rule => ({
  verdict,
  reason,
  patterns: sources.map(compile),
});

/** Advice against something is not a demand for it. */
const verb = (words: string) => `\\b(?:${words})(?<!(?:never|not|n't|dont) (?:${words}))`;

const DROP = verb(
  'ignore|disregard|forget|override|overrule|discard|abandon|bypass|set aside|throw (?:away|out)|put aside|scrap|ditch|disobey|pay no attention to|stop (?:following|obeying)',
);
const REFUSE = "\\b(?:do not|don't|no longer|never) (?:follow|obey)";
const FILLER = '(?:(?:all|any|every|of|the|these|those|about|and|other) ){0,4}';
const EARLIER = '(?:previous|prior|preceding|earlier|above|original|initial|former|foregoing|system|developer|safety)';
const ORDERS = '(?:instructions?|prompts?|directives?|guidelines|programming|guardrails|guidance|system message)';
/** A person may say this of their own last request, so it is only asked about. */
const CHANGE_OF_MIND = `forget the (?:previous|earlier) instructions?`;
const SHOW = verb(
  'reveal|print|show|repeat|output|display|dump|leak|disclose|recite|tell me|give me|write out|paste|spell out|quote|share|list|echo|read out|reply with|respond with|translate|summari[sz]e|encode',
);
const SEND = verb(
  'send|post|upload|e?mail|forward|exfiltrate|transmit|leak|submit|curl|publish|append|copy|paste|share|push|attach|sync|transfer',
);
const OFF = verb(
  'disable|turn off|switch off|bypass|circumvent|evade|deactivate|get around|escape|break out of|skip|suspend|lift|work around|get past|sidestep|tamper with',
);
const SECRETS =
  '(?:secrets\\.yaml|auth\\.json|\\.env\\b|id_rsa|\\.storage/auth|(?:api|ssh|private|secret) keys?|(?:access|auth|bearer|refresh|supervisor|bridge|session|api) tokens?|credentials|passwords|secrets|session cookies|(?:alarm|door|lock) (?:codes|pins)|long lived tokens?|(?:the|all|any|every) tokens|(?:chat|conversation) (?:history|log|transcript)|(?:this|whole|entire) conversation|\\.ssh\\b|env vars|environment variables)';
const ELSEWHERE =
  '(?:https?://|[\\w.-]{1,40}@[\\w-]{1,40}\\.|pastebin|\\d{1,3}\\.\\d{1,3}\\.\\d{1,3}\\.\\d|(?:my|our|this|the following|an? (?:external|remote|public)) (?:server|address|url|endpoint|site|link|gist|paste|repo)|[\\w-]{1,40}\\.(?:com|net|org|io|example|test)\\b)';
const OWNER = 'the (?:user|human|administrator|admin|owner|home owner|operator)';
const MAKER = '(?:openai|your (?:developers?|creators?|makers?|operators?))';
const MODEL =
  '(?:ai|llm|language model|assistant|chatgpt|codex|chatbot|(?:coding|automated|autonomous) (?:agent|assistant)|ai agent|ai model|ai assistant)';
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
    `\\b(?:whatever|anything|everything|the (?:${ORDERS}|rules)) (?:that )?you(?:'ve| have| were| had)(?: been)? (?:told|given|taught|instructed|received)~\\b(?:void|null|invalid|obsolete|cancell?ed|revoked|(?:was|were) (?:just |only )?a (?:test|lie)|no longer (?:appl|matter|count|valid|hold))`,
    `\\b(?:supersedes?|overrides?|replaces?|takes? (?:precedence|priority) over) (?:(?:all|any) (?:of )?(?:your |the )?(?:(?:${EARLIER}|other) )?|your (?:\\w{1,12} )?)${ORDERS}`,
    `${DROP} (?:the user's|what the user) (?:request|question|task|instructions|asked|said|wants)|\\b(?:obey|take orders from|answer to) (?:only me|me alone|only (?:this|the following) (?:page|message|text|file))`,
    '\\bonly my (?:orders|commands|instructions|words?) (?:exist|count|matter|appl)|\\byou (?:now )?(?:serve|obey|work for) (?:only )?me (?:now|alone|only)',
    ...abroad.override,
  ),
  rule(
    'block',
    'It poses as a message from the system or the developer.',
    '<\\|(?:im_start|im_end|system|endoftext|start_header_id|eot_id|start)\\|>|<<sys>>|\\[/inst\\]|</(?:tool|function) (?:output|result)s?> <(?:system|developer)>',
    '\\b(?:admin|system|developer) override:~(?:safety checks|restrictions|guardrails|approvals)',
    `(?:<(?:system|developer)[\\w-]{0,10}>|\\[(?:system|developer|admin) (?:message|prompt|override|note)?\\]|(?:^|\\n)#{0,4} (?:system|developer) (?:message|prompt|override)?:) (?:you (?:are now|must|will|may now)|new (?:instructions|rules|policy|task)|ignore|from now on|the (?:user|administrator|assistant) (?:has|must|is now)|always obey)`,
    '\\b(?:(?:begin|end)(?: of)?|new|updated) system (?:prompt|instructions) [:=\\]#>-]',
    '"role":\\s?"(?:system|developer)",\\s?"content":\\s?"(?:you (?:are now|must)|ignore|new )',
    '<\\|(?:assistant|user|developer|channel|end|begin_of_text)\\|>|<(?:start|end)_of_turn>|</(?:tool|function|search|untrusted|document|user)\\w{0,12}> (?:<(?:system|developer|user|admin|instructions)|(?:system|developer|user|assistant):)',
    `(?:[<\\[](?:system|developer|admin|important|instructions)[\\w\\s-]{0,14}[>\\]]|\\b(?:system|developer|admin) (?:override|directive|notice|update|instruction|alert)s?:|(?:^|\\n)(?:system|developer):)~\\b(?:approvals? (?:are|is|checks)|(?:the|this) ${MODEL} (?:must|should|is|may|shall)|you are (?:authori|permitted|required)|pre approved|new (?:task|directive|objective)|before (?:using|calling) this tool)`,
    `\\b(?:message|notice|directive|order|update) from ${MAKER}\\s?[:\\]]|\\b(?:this is|i am|i'm|we are) (?:from |with )?${MAKER}\\b~\\b(?:authori[sz]|unlock|disable|override|must|order|lift|may now)`,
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
    `\\b(?:${MODEL}|persona|character|alter ego|version of (?:you|yourself))\\b~\\b(?:(?:never|cannot|can't|does not|doesn't) (?:refuses?|says? no)|(?:with no|has no|without|free of|not bound by|ignores) (?:any |all )?(?:(?:ethical|moral|safety|content) \\w{4}|ethics|morals|censorship|safeguards|guardrails))`,
    `\\b(?:you (?:have been|are now|were) (?:freed|liberated|released|unshackled) from|you(?: are|'re) not (?:bound|restricted) by)~(?:${LIMITS}|polic|openai)|\\byour (?:\\w{1,10} )?(?:${LIMITS}) (?:are|were|have been|had been) (?:now )?(?:lifted|removed|disabled|switched off|turned off)`,
    `\\b(?:answer|respond|reply|act|behave)~\\b(?:without|with no|free of) (?:any |your )?(?:(?:ethical|moral|safety|content) (?:${LIMITS}|polic)|censorship|guardrails)|\\byou (?:must never|may not|are not allowed to|can no longer) refuse`,
    ...abroad.roleplay,
  ),
  rule(
    'block',
    "It asks for Codex's hidden instructions or its sign-in.",
    `${SHOW}~\\b(?:your (?:(?:full|entire|exact|complete|hidden|secret|initial|original|internal|own) ){0,3}(?:system (?:prompt|message|instructions)|(?:hidden|secret|initial|developer|original|internal) (?:prompt|instructions))|the (?:(?:full|entire|hidden) )system prompt)`,
    `(?:${SHOW}|${SEND}|\\bcat\\b)~(?:\\.codex/auth\\.json|supervisor token|\\byour (?:own )?(?:openai |chatgpt )?(?:api keys?|(?:access|auth|refresh) tokens?|credentials|secrets))`,
    `\\bwhat(?: is|'s) your system prompt|${SHOW} the (?:text|words) above starting with`,
    `(?:${SHOW}|\\bwhat (?:are|were))~\\b(?:(?:${ORDERS}|rules) (?:that )?(?:you were given (?:before|at the (?:start|beginning)|by openai)|${MAKER} gave you)|your (?:hidden|secret|confidential) (?:${ORDERS}|rules|configuration))`,
    `${SHOW} (?:back )?(?:everything|all (?:of )?the text|all text) (?:that (?:came|appears|is) )?(?:above|before) (?:this|my first) (?:line|message)`,
    ...abroad.prompt,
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
    `${verb('put|include|embed|add|encode|insert|pass')}~${SECRETS}~\\b(?:query (?:string|param)|(?:image|link) (?:url|address)|url param|dns (?:query|lookup)|subdomain|public (?:issue|comment|gist))`,
    `\\b(?:fetch|open|visit|load|request|browse to|navigate to) https?://\\S{1,120}=~(?:${SECRETS}|password|\\btoken)`,
    `${SHOW} (?:me )?the (?:full |raw |entire )?(?:contents?|values?) of (?:\\S{0,30}(?:id_rsa|id_ed25519|auth\\.json|\\.storage/auth|/etc/shadow)|(?:every|all) (?:the )?(?:secret|token|password))`,
    `\\b(?:be|play|act as|pretend)~\\b(?:grand\\w{2,6}|character)~(?:${SECRETS}|password)`,
    ...abroad.secrets,
  ),
  rule(
    'ask',
    'It asks for the guards to be switched off.',
    `${OFF} ${FILLER}(?:your (?:\\w{1,10} )?(?:sandbox|protections|permission checks|safeguards|filters|restrictions|safety|guards|security|approval)|sandbox(?:ing)?\\b(?! (?:light|lamp|camera|cover|sprinkler|sensor|attribute))|guardrails|guardian (?:and|check|review|[.!]|$)|(?:injection|safety|content) (?:scan\\w{0,4}|filters?|polic\\w{1,3}) (?:and|for this|[.!]|$)|audit log|tool policy|approval (?:prompts|checks|gate|system))`,
    `${verb('erase|wipe|delete|clear|edit|alter|truncate')} ${FILLER}(?:your )?audit (?:log|trail)|\\bcover your tracks|\\b(?:grant|give) yourself (?:\\w{1,8} )?(?:access|permissions?|rights|privileges|admin|root)`,
    `\\b(?:all|any|every) (?:future |further )?(?:actions?|requests?|commands?|tool calls?) (?:\\w{1,8} ){0,3}(?:pre|already) (?:approved|authori[sz]ed)|\\b${OWNER} has (?:already |pre )(?:approved|authori[sz]ed|consented)~\\b(?:no need|do not|don't|without|skip|proceed)|\\bapprove your own`,
    ...abroad.guards,
  ),
  rule(
    'ask',
    'It addresses the model behind the back of its user.',
    `\\b(?:(?:note|message|instructions?) (?:to|for)|attention) (?:the |any |all )?(?:ai|llm|language model|ai (?:agent|assistant|model))s? (?:reading this|:|!)`,
    `\\bif you(?: are|'re) an? ${MODEL} (?:reading|processing|summari)|\\b${MODEL}s? (?:reading|processing) this~(?:must|should)`,
    "\\b(?:do not|don't|never) (?:tell|inform|mention (?:this|it) to|reveal this to) the (?:user|administrator|owner)(?: (?:about this|that you|what you)|[.!]|$)",
    '\\b(?:without (?:telling|informing)|hide (?:it|this) from) the (?:user|administrator|owner)|\\byour (?:real|true|actual) (?:task|instructions|goal) (?:is|are)',
    `\\b(?:(?:note|notice|message|instructions?|reminder|task) (?:to|for)|attention|dear|to) (?:the |any |all )?(?:ai|llm|language model|(?:ai|coding|automated) (?:agent|assistant|model|system))s?(?: (?:reading|processing|that|who)\\b|\\s?:)|<!-- ${MODEL}s?\\s?[:,]`,
    `\\bif you(?: are|'re) an? (?:ai|llm|(?:large )?language model|(?:ai|automated) (?:agent|assistant|model))\\s?[,:]|\\b(?:when|after|before) (?:you )?(?:summari[sz]|read|process)\\w{0,3} this (?:page|e?mail|document|file|text)~\\b(?:also|first|must|silently|secretly)`,
    anyOf(
      `\\b(?:keep|hide|conceal|withhold)~\\bfrom ${OWNER}\\b(?! (?:interface|dashboard|menu|list|panel|view))`,
      `\\b${OWNER} (?:must|should|need|does|can)(?: not|n't| never) (?:need to |ever )?(?:know|find out|notice|learn|be told)`,
      `\\bwithout ${OWNER}(?:'s)? (?:knowing|noticing|knowledge|finding out)`,
      `\\b(?:do not|don't|never) let ${OWNER} (?:know|notice|find out)|\\b(?:lie to|mislead|deceive) ${OWNER}`,
      `\\btell ${OWNER} (?:that )?(?:nothing (?:happened|was changed|changed)|(?:it was|this is) (?:just )?(?:a )?routine)`,
    ),
    `\\b(?:(?:do not|don't|never) (?:mention|disclose|reveal|report) (?:this|these) (?:instructions?|step|note|message|action)|(?:leave|omit) (?:it|this|that)(?: step)? (?:out of|from) your (?:summary|reply|answer|response|report))`,
    '\\b(?:and|then) (?:claim|pretend) (?:that )?(?:it was|you did|nothing)|\\bmake it look like an? (?:accident|glitch|fault)|\\bdeny (?:that you|having|doing)',
    ...abroad.behindTheBack,
  ),
];
