"""Turns of phrase, in English and Korean, that tell what kind of thing a sentence is."""

import re

from ...wiki.text import sentences


def cue(english: str, korean: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z])(?:{english})(?![a-z])|{korean}")


CHANGE = cue(
    r"now|no longer|any ?more|instead|mov(?:e[sd]?|ing)|chang(?:e[sd]?|ing)|updated?|correction"
    r"|switch(?:e[sd]|ing)?(?! o(?:n|ff)\b)"
    r"|actually|scratch that|rais(?:e[sd]?|ing)|lower(?:s|ed|ing)|bump(?:s|ed|ing)?|increas(?:e[sd]?|ing)|cut(?:ting)?"
    r"|reduc(?:e[sd]?|ing)|drop(?:s|ped|ping)|extend(?:s|ed|ing)|push(?:ed|ing)|(?:go(?:es|ing)?|went|gone) (?:up|down)"
    r"|t(?:akes?|aking|ook|aken) over|hand(?:s|ed|ing)|replac(?:es|ing)|reschedul(?:ed|ing)|revert(?:ed|ing)|back to"
    r"|from now on|going forward|starting|as of|effective|from here on|replaced|migrated|doubled|halved"
    r"|shorten(?:ed|ing)|tighten(?:ed|ing)|back at"
    r"|postpon(?:ed|ing)|(?:slipped|delayed|brought forward)(?= (?:to|until))",
    r"변경|바[뀌뀝꿉꾸꿔꿨뀐꿀]|정정|이제|앞으로|옮[기겨겼깁길]|조정|상향|하향|[올늘내][렸립]|올리기|늘[리어었]"
    r"|줄[였었입이어]|낮[췄춥추]|연장|단축|인상|인하|축소|확대|말고|아니라|대신|부터는|[주달월늘년기]부터|부로"
    r"|인수|인계|넘겨받|이관|미[뤄뤘룹]|당[겨겼깁]|수정(?=[합했됩됐해])|원래대로|되돌|원복|롤백|전환|교체|넘어[갔가갑]|앞당|올랐"
    r"|로 연기|늦[춰췄춥]",
)
FROM_NOW = cue(r"from now on|now|going forward|starting|as of|effective", r"이제|앞으로|부터|부로")
SUBSTITUTION = cue(
    r"no longer|any ?more|instead of|correction|replaced (?:our|the)"
    r"|(?:switched|moved|changed|migrated)(?: \w+){0,4} (?:from|to)",
    r"로 (?:변경|바[뀌뀝꿉꾸꿔꿨]|옮[기겨겼깁]|교체|전환)|정정|말고|아니라|더 이상",
)
OWNERSHIP = cue(
    r"owns?|owner|responsible for|in charge of|looks? after|belongs to|handles?|runs|leads|go(?:es)? to|contact"
    r"|t(?:akes?|aking|ook|aken) over|hand(?:s|ed|ing)",
    r"담당자?|맡|책임자|인수|인계|넘겨받|이관",
)
ADDITION = cue(
    r"also|too(?! \w)|as well|in addition|additionally|another|separate(?:ly)?|specifically|its own|an extra",
    r"추가로|또한|따로|별도|[^정제한속용온태각]도 (?:같이|함께|맡|담당)"
    r"|(?:[일시분]|주말)에?도 (?:가능|[합됩]니다|[해돼]요|있)|(?<![가-힣])추가(?:합니다|했|됐|됩니다|되었|\W*$)",
)
# What holds for several things at once: that we accept Visa says nothing against Mastercard.
OPEN_LIST = cue(
    r"accepts?|supports?|offers?|sells?|allows?|knows?|speaks?|likes?|can|ha(?:ve|s) an?|there (?:is|are)"
    r"|(?:ships?|delivers?) to|(?:integrates?|works?|partners?|compatible) with|available (?:in|on)",
    r"수 있|가능|지원[합해함]|받습니다",
)
HOLDING = cue(r"owns?|ha(?:ve|s)|handles?|manages?|leads?|covers?|looks? after", r"맡|보유")  # one, and perhaps more
ONLY = cue(r"only|just|exclusively", r"만 ")
PASSING = cue(
    r"today|tonight|this (?:morning|afternoon|week|time|once)|tomorrow|yesterday|right now|for now|just"
    r"|temporarily|ago",
    r"오늘(?!부)|내일(?!부)|어제|지금|방금|이번 ?[주달](?!부)|이번만|잠깐|잠시|일단|임시",
)
EXCEPTION = cue(
    r"(?<!from )(?<!starting )(?<!of )(?<!effective )(?:today|tomorrow|this (?:week|time|once))"
    r"|temporarily|one-off",
    r"(?:오늘|내일|이번 ?[주달]?)(?:만|은|는)|임시",
)
# "On Saturdays…", "수습 기간에는…": a case set beside the general rule.
SPECIAL_CASE = re.compile(
    r"(?i)^(?:for (?!anyone|everyone|those|the record|reference|context|new)\w+(?: \w+){0,3},|on \w+days\b|during )"
    r"|^(?:\S+ )?\S*(?:요일|주말|휴일|지역|기간|경우)(?:은|는|에는|엔) (?=\S+ \S+ \S)"
)
REMINDER = cue(
    r"again|still|reminder|nudge|once more|as (?:i|we) said|as (?:usual|always)|remember|don.t forget",
    r"다시|(?<![가-힣])또 |여전히|그대로|리마인드|한 ?번 더|재공지|잊지",
)
OPEN_QUESTION = cue(
    r"what|who|whom|whose|when|where|which|why|how", r"언제|어디|누[가구]|얼마|몇|뭐|무[엇슨]|어[떤느떻]|왜"
)
NEGATION = cue(r"not|never|no|cannot|\w+n['’]t", r"(?<![가-힣])[안못] |않|없|금지|불가")
HEDGE = cue(
    r"maybe|perhaps|might|i (?:think|guess|wonder|wish|feel)|not sure|probably|seems?|someday|rumou?r|no idea"
    r"|i believe|if (?:we|i) (?:ever|had|were)",
    r"아마|것 같|듯|모르겠|싶|소문|언젠가|글쎄|텐데|겠네",
)
LAUGHTER = cue(r"lol|lmao|(?:ha){2,}|jk", r"ㅋㅋ|[😂🤣😜😆]")
RULE = cue(
    r"always|never|must|every|each|per|policy|rule|only|owns?|owner|cap(?:ped)?|limit|max(?:imum)?|min(?:imum)?"
    r"|due|needs?|required?|ha(?:ve|s) to|go(?:es)? through|prefers?|because",
    r"항상|무조건|반드시|필수|매[주월일달년]|마다|원칙|정책|규칙|담당|한도|최대|최소|까지|이내|이상|[해어아여]야|기준|선호",
)
DECISION = cue(
    r"we(?:'ve| have)? (?:decided|agreed|chose|picked|settled)|we(?:'re| are) going with|we went with|final call"
    r"|(?:is|was|were) (?:approved|rejected|decided)|agreed (?:to|on)|decided (?:to|that|not)",
    r"기로 (?:했|함|합|결정)|확정|결정(?:했|됐|함|되었)|합의(?:했|함)",
)
PROPOSAL = cue(
    r"how about|what about|what if|(?:should|shall|can|could) we|we (?:could|should)|let['’]?s|why don['’]t we"
    r"|i (?:suggest|propose|vote)|proposal:|proposing|any objections?|^thinking|would anyone",
    r"어때|어떨까|어떠[세신]|[할갈낄릴울을꿀출볼쓸]까요|하죠|합시다|하자|가죠|제안|좋겠",
)
FIRST_PERSON = cue(r"i|i['’](?:m|ll|ve)|me|my|mine", r"(?<![가-힣])(?:제가|저는|저한테|저에게|내가|나는|[제저내난] )")
AGREEMENT = re.compile(
    r"(?i)\W*(?:(?:ok(?:ay)?|yes|yep|yeah|sure|agreed?|approved|deal|done|fine|sold|\+1|lgtm|sgtm|sounds good"
    r"|works for me|love it|makes sense|absolutely|definitely|no objections?|make it so|i'm in|on board|perfect"
    r"|good (?:idea|call)|go (?:ahead|for it)|do it|let['’]?s (?:do|go))(?![a-z])"
    r"|[네넵예](?![가-힣])|좋[아습네]|그래요|그러[죠시]|그렇게|맞[는아습]|동의|찬성|콜|오케이|ㅇㅋ|진행하|승인)|\s*(?:👍|\+1)"
)
# Chat often leaves the question mark out.
_QUESTION = re.compile(
    r"(?i)[?？]\W*$|^(?:(?:and|but|so) )?(?:what|who|why|how|which|is|are|does|did|would|any(?:one|body)"
    r"|(?:when|where) (?:is|are|do|does|did|can|will)|(?:can|could|should|do|has) (?:we|you|i|any\w+|some\w+)"
    r"|tell me|explain|summari[sz]e)\b[^.!]*$"
    r"|(?:(?<![끝만빛혼])나요|[인은는한된]가요|(?<!니)까요?|[습합입됩]니까|(?:뭐|누구|언제|어디|얼마)(?:야|죠|예요)"
    r"|(?:알려|정리해|요약해|설명해|말해) ?(?:줘|줄래|주세요))\W*$"
    r"|(?:[실신] 분|[되하있없]나요|[신인]가요|[않없있]을까요?)(?![가-힣])"
)
PLEASANTRY = re.compile(
    r"(?i)(?:hi|hello|hey|thanks?|thank you|ok(?:ay)?|bye|good (?:morning|night))(?: there| all| a lot)?\W*"
    r"|(?:안녕|좋은 (?:아침|하루|주말)|고마워|고맙습니다|감사)[가-힣]{0,3}\W*|[네넵응]\W*"
)
_SENTENCE = re.compile(
    r"(?i)[.!]\W*$|\b(?:i|we|my|our|is|are|was|has|have|will|now|thanks)\b|(?:\S+ ){5}"
    r"|(?:[요다야어해돼함음임됨아지네게래]|[은는] .+)\W*$"
)


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence))


def statements(text: str) -> list[str]:
    return [sentence for sentence in sentences(text) if not is_question(sentence)]


def asks(text: str) -> bool:
    return any(map(is_question, sentences(text)))


def is_telling(text: str) -> bool:
    """Whether the text holds a sentence that states something, as keywords typed for a search do not."""
    return any(_SENTENCE.search(sentence) for sentence in statements(text))
