"""Take secrets out of text on its way in, since git never forgets one."""

import re
from collections.abc import Iterator

REMOVED = "[secret removed]"

_KEY_BLOCK = re.compile(
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r"(?:(?:(?!BEGIN ).){0,20000}?-{4,5} ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r"|(?:(?:\s|\\n)*+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?![^\r\n])|(?:Proc-Type|DEK-Info): \S++))*+)",
    re.S,
)
_VENDOR_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:sk-(?=[a-z-]{0,30}[A-Z\d_]|[a-z]{20})[\w-]{20,}"
    r"|(?:[sr]k_(?:live|test)|(?:live|test)_g?sk)_\w{10,}"
    r"|gh[pousr]_\w{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt)-[\w-]{16,}|xox[a-z][-.][\w.-]{9,}\w|xapp-[\w-]{10,}"
    r"|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}\w|GOCSPX-[\w-]{20,}|SG\.[\w-]{16,64}\.[\w-]{16,}"
    r"|(?:hf|npm|gsk|r8|whsec|ntn|secret|lin_api|dop_v1|shp(?:at|ss|ca)|sbp|glsa)_[A-Za-z0-9]{24,}\w*"
    r"|(?:pypi-AgE|dckr_pat_|hv[sb]\.|xai-|pplx-|tskey-|ATATT3|sntry[su]_|AGE-SECRET-KEY-)[\w=-]{20,}"
    r"|(?:key-|dapi|SK)[0-9a-f]{32}|(?:bot)?\d{8,10}:AA[\w-]{30,}|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}"
    r"|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,})",
    re.A,
)
_PLACED = re.compile(
    r"://[^\s:/@]{0,100}:(?!\d{1,5}[/?])(?P<url>[^\s,\"]{1,200})@(?=[\w\[])|://(?P<user>\w{20,200})@"
    r"|(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/(?P<hook>[\w/-]+)"
    r"|[?&;](?i:[\w-]{0,20}(?:token|secret|signature|password|api_?key)|key|sig|pwd|auth)="
    r"(?P<query>[\w%.~+/=-]{7,}[\w=])"
    r"|(?i:\bbearer|authorization\W{1,4}(?:basic|token|kakaoak)) (?P<header>(?![a-z-]+\b)[\w.~+/-]{7,}[\w+/]=*)"
    r"|\bcurl\b[^\n]{0,200}? (?:-u|--user) ?[\"']?[^\s:]{1,60}:(?P<curl>[^\s\"']+)"
    r"|(?:\bmysql\w{0,5}\b[^\n]{0,120}? -p|\bsshpass -p ?|--(?:password|token|api-key)[ =](?![a-z]{1,8} [a-z]))"
    r"[\"']?(?P<option>[^\s\"'`-][^\s\"'`]{3,})",
    re.A,
)
_RESIDENT_NUMBER = re.compile(
    r"(?<![\dA-Za-z])(?<!\d[-.])\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]) ?(?P<dash>[-‐‑–—－])? ?[1-8]\d{6}(?!-?\d)"
)
_RESIDENT = re.compile(r"(?i)주민|민번|외국인 ?등록|resident|\brrn\b")
_NAME = re.compile(
    r"(?i)(?:(?P<password>pass(?:word|wd|phrase|code)|(?:door|gate|lock|alarm|access|entry) code"
    r"|(?<![a-z\d])(?:pwd?|p/w|pin (?:code|number)|(?-i:PIN)|pin(?=(?: ?[:=]| is) ?\d)|(?<!first )pass(?= ?[:=]))"
    r"|비밀 ?번호|비번|암호(?![화학])|패스워드|핀 ?번호)"
    r"|(?P<key>secret(?:[ _-]?key)?|token|(?-i:(?<=[A-Z]_)KEY(?!_))"
    r"|(?:api|access|private|account|auth|master|licen[sc]e|signing|encryption|app|admin)[ _-]?key"
    r"|토큰|시크릿(?: ?키)?|(?:api|인증|비밀|액세스|엑세스|접근|개인|암호화|라이선스) ?키)"
    r"|(?P<login>login|\bpass|wi-?fi key|cred(?:ential)?|계정)|\bkey)s?(?![a-z])"
)
_SURE = ("password", "key")
# From the name to its value: "password: x", "password for the wifi is x", "비번은 x", "비밀번호를 x로".
_LINK = re.compile(
    r"(?i)[\"'*`\]]{0,2}(?: ?\([^()\n]{1,30}\))?(?:(?P<sign>[ \t]{0,9}(?:=>|->|→|[:=：]))[*]{0,2}\s{0,9}"
    r"|(?P<verb>(?: (?:for|to|of|on)(?: [\w.'-]{1,30}){1,5}?)?(?:(?=:)|(?: is| was| has been| got)?"
    r" (?:changed|reset|set|updated) to|(?: is| was|'s| will be)(?: now| still| just)?)):?\s{1,9}"
    r"|(?: ?[은는이가를을도]|요)?(?:[ ,]{1,3}(?:이제|그냥|그대로|일단|현재|임시로))?:?\s{0,9})"
)
_WHOLE = re.compile(
    r"[\"“'‘`](?P<quoted>[^\s\"“”'‘’`][^\n\"“”'‘’`]{2,100})[\"”'’`](?![A-Za-z])"
    r"|(?P<hangul>[가-힣]{1,10}\d{2,8}[!@#*]{0,3})(?= ?(?:입니다|이?[에예]요)|[.,]?(?:\n|$))"
)
_WORD = re.compile(r"[!-~]{1,4096}")
_REST_OF_LINE = re.compile(r"[!-~]{0,80}+((?:[^\n]|(?<=:)\n){0,80})")
_SAID_FIRST = re.compile(r"(?<![!-~])([!-~]+)(?: (?:is|as) (?:\w+ ){1,3}| ?(?:이게|[이가]|<-|←) .{0,12})$")
_COPULA = re.compile(r" ?(?:입니다|이에요|예요|이야|임\b|이요|이고|으?로 (?:바[꿨꾸뀌]|변경))")
_POINTER = re.compile(r"(?i)\b(?:in|at|on|of|for|via|see|ask|with|by|from|through|under|uses?|and|or|the) $|[a-z], $")
_PAIR = re.compile(r"(?i)(?:id|user(?:name)?|아이디|계정) ?[/,&] ?$")
_FIRST_OF_PAIR = re.compile(r"[\w.@+-]{1,60} ?[/,] ?")
_MEASURE = re.compile(
    r" ?(?:자|글자|개|번째|회|일|시간|분|초|년|월|주|원|만|천|단계|비트|바이트|char|digit|letter|bit|byte|sec|min"
    r"|hour|day|token|per\b)"
)
_SAID_OF_IT = re.compile(
    r" ?(?:에|처럼|방식|기반|형식|정책|관리|인증|참고|참조|확인"
    r"|(?:으?로|[을를]) (?:해시|암호화|저장|관리|공유|전달|보내))"
)
_REFERENCE = re.compile(
    r"www\..*|.*\.(?:md|html|pdf)\b.*|[\w.+-]+@[\w-]+\.[a-z.]+|.*mailto:.*|\$(?:[A-Z_]+|[{(].*)"
    r"|[<{\[](?:.*[>}\]]|[a-z]+)"
    r"|~?\.{0,2}/[\w./-]+|[a-z-]+(?:/[\w.#-]*){2,}|[a-z_]+(?:[./][a-zA-Z_-]+)+(?:[(\[].*)?|[A-Z]+(?:_[A-Z]+)+"
    r"|[a-z_]+_(?:password|token|key|secret)|(?i:your)[_-].*|%\w+%|[*xX.•]+|removed\].*"
)
_TERM = re.compile(
    r"(?i)1password\w*|(?:last|kee|nord)pass\w*|bitwarden|dashlane|vault|keychain|okta|slack|notion|github|google"
    r"|(?:argon2|pbkdf2|sha|aes|rsa|hmac|[hre]s(?=256)|ed25519|base64|utf|oauth|saml|tls|wpa|fido|iso|rfc|auth0|md5)"
    r"(?:id|[-.]?\d{1,5}+|-[a-z]{2,6}\d{0,3}){0,4}|[bs]crypt|uuid(?:v\d)?|ldap|oidc|totp|null|none|true|false|string"
    r"|\d{1,6}(?:\+|(?:\+?-[a-z]+)+|\+?(?:[kmg]b?|[shdx]|ms|th|fa|(?:bit|byte|char|digit|day|hour|hr|min|sec)s?))"
    r"|[a-z@$]*\d+(?:\.\d+)+(?:[-/]\w+)*|\d{1,4}(?:[-.,:/~]\d{1,3})+%?|\d+%|[@#][a-z][a-z_-]*"
)
_DESCRIPTION = re.compile(
    r"(?i)[a-z-]{3,}(?:ed|[a-z]ing|[ai]ble|ive|less|tory|wide|only|where|ally)|(?:per|case|one|non|not)-.*|minimum"
    r"|wrong|weak|strong|(?:in)?(?:valid|correct|secure)|same|different|long|short|empty|blank|t?here|below|above|fine"
    r"|good|okay|safe|secret|private|public|unique|random|simple|easy|hard|gone|lost|(?:un)?known|reset|sent|kept|used"
    r"|hidden|stolen|broken|forgotten|written|yours?|mine|ours?|this|that|what|stale|ready|done|enough|down|back|again"
    r"|optional|personal|confidential|temporary|necessary|important|permanent|obsolete|(?:dai|week|month|year)ly"
)
_REACH = 80


def redact(text: str, after: str = "") -> tuple[str, int]:
    """The text without its secrets, and how many there were. `after` is the message or heading that it follows."""
    before = text.count(REMOVED)
    text = _VENDOR_KEY.sub(REMOVED, _KEY_BLOCK.sub(REMOVED, text))
    text = _cut(text, [*_placed(text), *_resident_numbers(text, after)])
    if spans := [*_named(text.replace("\xa0", " ")), *_answers(text, after)]:
        values = {text[start:end] for start, end in spans}
        spans += [span for span in _words(text, 0, len(text)) if text[slice(*span)] in values]  # said once more
        text = _cut(text, spans)
    return text, text.count(REMOVED) - before


def names_a_secret(label: str) -> bool:
    return any(name.lastgroup in _SURE for name in _NAME.finditer(label)) or bool(_RESIDENT.search(label))


def unwrap_keys(text: str) -> str:
    """Each private key on one line, for readers that would otherwise part its body from the line that marks it."""
    return _KEY_BLOCK.sub(lambda block: " ".join(block[0].split()), text)


def _cut(text: str, spans: list[tuple[int, int]]) -> str:
    parts, at = [], 0
    for start, end in sorted(spans):
        if start >= at:
            parts += [text[at:start], REMOVED]
        at = max(at, end)
    return "".join([*parts, text[at:]])


def _placed(text: str) -> Iterator[tuple[int, int]]:
    for found in _PLACED.finditer(text):
        place = found.lastgroup or 0
        if not re.fullmatch(r"\$[A-Z_]+|[$<{\[].*[>}\]]|\[secret|[*x]+|pass(?:word)?|[A-Z]+(?:_[A-Z]+)+", found[place]):
            yield found.span(place)


def _resident_numbers(text: str, after: str) -> Iterator[tuple[int, int]]:
    """Thirteen digits with no dash may be a barcode or a time, unless they are called one or the check digit fits."""
    for found in _RESIDENT_NUMBER.finditer(text):
        *digits, check = map(int, re.findall(r"\d", found[0]))
        checks = (11 - sum(digit * (2 + at % 8) for at, digit in enumerate(digits)) % 11) % 10 == check
        around = after[-_REACH:] + text[max(0, found.start() - _REACH) : found.end() + _REACH]
        if found["dash"] or checks or _RESIDENT.search(around):
            yield found.span()


def _named(text: str) -> Iterator[tuple[int, int]]:
    """The less surely the words name a secret, the more the value itself must look like one."""
    taken = searched = 0  # so that no stretch is read twice, however many names it holds
    for name in _NAME.finditer(text):
        if name.start() < taken:
            continue
        if name.lastgroup in _SURE and (value := _assigned(text, name)):
            taken = value[1]
            yield value
        elif name.end() + _REACH // 2 >= searched:
            searched = name.end() + _REACH
            yield from _nearby(text, name)


def _assigned(text: str, name: re.Match[str]) -> tuple[int, int] | None:
    """ "The password is hunter2" holds one, and "the password is rotated monthly" does not."""
    if not (link := _LINK.match(text, name.end())):
        return None
    at, is_password = link.end(), bool(name["password"])
    is_told = bool(link["sign"] or link["verb"] or re.match(" ?[은는]", link[0]))
    if is_password and _PAIR.search(text[max(0, name.start() - 12) : name.start()]):
        at = first.end() if (first := _FIRST_OF_PAIR.match(text, at)) else at
    if is_told and (whole := _WHOLE.match(text, at)) and (is_password or whole[whole.lastgroup or 0].isascii()):
        is_place = _SAID_OF_IT.match(text, whole.end()) or _is_ordinary(whole[whole.lastgroup or 0])
        return None if is_place else whole.span(whole.lastgroup or 0)
    if not (span := next(_words(text, at, at + 1), None)) or (not link[0] and name[0].isascii()):
        return None
    value, following = text[slice(*span)], text[span[1] : span[1] + 20]
    if len(value) < 4 or _is_ordinary(value) or _SAID_OF_IT.match(following):
        return None
    ends_there = not re.match(r"[ \t]+(?!if |for now|btw|by the way|in case)[A-Za-z]|[ \t]*\?", following)
    if value.isdigit():
        is_secret = (is_told or ends_there) if is_password else (is_told and len(value) >= 10)
        is_secret = is_secret and not _MEASURE.match(following)
    elif re.search(r"[\d!#$%^&*@]", value):
        is_secret = is_password or (is_told and len(value) >= 6)
    elif _DESCRIPTION.fullmatch(value):
        is_secret = link["sign"] == "="
    elif re.fullmatch(r"[A-Z]?[a-z]+(?:[-'][a-z]+)?|[A-Z]+", value):
        is_secret = is_password and bool((is_told and ends_there) or _COPULA.match(following))
        is_secret = is_secret or (link["sign"] == "=" and len(value) >= 8) or (is_told and len(value) >= 20)
    else:  # words in camel case or with dashes
        is_secret = is_told and (is_password or len(value) >= 16)
    return span if is_secret else None


def _nearby(text: str, name: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Words in the same line that look like a secret, though nothing says in so many words that they are."""
    rest = _REST_OF_LINE.match(text, name.end())
    for start, end in _words(text, *rest.span(1)) if rest else ():
        word, before = text[start:end], text[max(0, start - 12) : start]
        is_last = _COPULA.match(text, end) or text[end : end + 2].strip(".`'\" ")[:1] in ("", "\n")
        is_offered = (name["password"] and is_last and not _POINTER.search(before)) or before.endswith(" / ")
        is_random = _looks_random(word) and (name.lastgroup or len(word) >= 20)
        if (is_random and not re.search(r"(?i)(?:commit|sha|커밋)\W*$", before)) or (is_offered and _is_mixed(word)):
            yield start, end
    said_first = _SAID_FIRST.search(text[max(0, name.start() - _REACH) : name.start()])
    if name.lastgroup in _SURE and said_first and _is_mixed(said_first[1]) and len(said_first[1]) >= 6:
        yield name.start() - len(said_first[0]), name.start() - len(said_first[0]) + len(said_first[1])


def _answers(text: str, after: str) -> Iterator[tuple[int, int]]:
    """Asked "what's the password?", people send it alone. Under the heading "Passwords", they list it."""
    asked = {name.lastgroup for name in _NAME.finditer(after[-_REACH:])}.intersection(_SURE)
    if asked and len(text) <= 2 * _REACH and len(text.split()) <= 6:
        for start, end in _words(text, 0, len(text)):
            word, is_alone = text[start:end], "password" in asked and len(text.split()) <= 2
            is_code = not start and re.fullmatch(r"\d{4,12}[*#]?", word) and not _MEASURE.match(text, end)
            if _looks_random(word) or (is_alone and (is_code or _is_mixed(word))):
                yield start, end


def _words(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The runs of ASCII that start in the range, whole, less the quotes, stars and stops around them."""
    while (opening := _WORD.search(text, start, end)) and (word := _WORD.match(text, opening.start())):
        start, first = word.end(), word.end() - len(word[0].lstrip("\"'`(:="))
        value = re.split(r"[\"'`][,;}]|\]\(|;(?=[A-Za-z]{1,20}=)", text[first:start], maxsplit=1)[0].rstrip("\"'`).,;?")
        if value.startswith("*") and value.endswith("*"):
            first, value = first + len(value) - len(value.lstrip("*")), value.strip("*")
        if value:
            yield first, first + len(value)


def _is_ordinary(value: str) -> bool:
    """A link, a variable, a placeholder, an amount or the name of a tool."""
    return "://" in value or any(kind.fullmatch(value[:200]) for kind in (_REFERENCE, _TERM))


def _is_mixed(word: str) -> bool:
    """Letters and digits, though not a ticket's number."""
    return bool(re.match(r"(?=.*[A-Za-z])(?=.*\d)(?![A-Z]+-\d+$).{5}", word)) and not _is_ordinary(word)


def _looks_random(word: str) -> bool:
    has_cases = word not in (word.lower(), word.upper()) and not re.fullmatch(r"[A-Za-z]+\d\d?[A-Z][a-z]+\d?", word)
    return len(word) >= 8 and _is_mixed(word) and (has_cases or bool(re.search(r"[!#$%^&*@]|[A-Za-z0-9]{16}", word)))
