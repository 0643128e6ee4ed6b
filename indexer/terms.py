"""Korean and English text as keywords."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

# A run of one script, so that "API를" gives "api".
_WORD = re.compile(
    r"[가-힣]+|[\u3040-\u30ff\u4e00-\u9fff]+|\d+|[^\W\d_가-힣\u3040-\u30ff\u4e00-\u9fff]+(?:\d+\b)?(?:\+\+|#)?"
)
# "S3에" is "s3" with a particle, but in "API2개" the number is a word of its own, so pages are indexed both ways.
_NUMBERED_NAME = re.compile(r"(?<![A-Za-z])[A-Za-z]++\d++(?=[가-힣])")
_SYLLABIC = re.compile(r"[가-힣\u3040-\u30ff\u4e00-\u9fff]")
_CONTRACTION = re.compile(r"(?<=[a-z])['’](?:s|re|ll|ve|d|m|t)\b")
_KOREAN_ENDING = re.compile(
    r"(?<=..)(?:"
    r"(?:하|되|해|돼|했|됐|한|된|할|될|합|됩|입|이었|였)[가-힣]{0,5}|드[립려릴][가-힣]*|(?:습니|이에|예|인가|인데|이|나|어|아|까|네|세)요"
    r"|습니[다까]|이다|이고|이야|인지|인가|이?라[고서는]"
    r"|(?:님|들)?(?:에서|에게|한테|으로|부터|까지|보다|처럼|마다|께서|이랑|[에로와과랑께])(?:[은는도만의]|부터|입니다|예요|요)?"
    r"|(?:님|들)?[은는이가을를의도만요야]|님"
    r")$"
)
_SHORT_KOREAN = re.compile(r"[가-힣][은는이가을를에로]")
_STOP_LIST = """
a about all also am an and any are as at be been but by can could did do does for from get got had has have he her his
how i if in into is it its just me my of on or our s she should so some than that the their them then there these they
this those to up us was we were what when where which who whom why will with would you your
은 는 이 가 을 를 의 에 로 와 과 도 만 요 에서 으로 부터 까지 입니다 이에요 예요 그 저 것 거 수 좀 및 등 더 때 몇 뭐 왜
누가 누구 언제 어디 무엇 무슨 어떤 어느 어떻게 얼마 얼마나 뭐야 뭐예요 뭔가요 뭐였어요 우리 저희 제가 내가 혹시 그리고
그럼 그건 있나요 있어 있어요 있습니다 있는 하나요 해요 해야 하는 합니다 되나요 돼요 됩니다 인가요 알려줘 알려 주세요
줘 님
"""
_STOP_WORDS = frozenset(_STOP_LIST.split())
_stemmer, _stemmer_lock = Stemmer.Stemmer("english"), threading.Lock()


def index_terms(text: str) -> list[str]:
    """Stems, and pairs of syllables: whole words would miss "배포" in "배포했다"."""
    terms = []
    for word in _words(text):
        terms += _pairs(word) if _SYLLABIC.match(word) else [_stem(word)]
        if _SHORT_KOREAN.fullmatch(word):
            terms.append(word[0])
    return terms + [_stem(name.lower()) for name in _NUMBERED_NAME.findall(unicodedata.normalize("NFKC", text))]


def query_terms(text: str) -> list[str]:
    """The distinct terms of the words that carry meaning, or of all words where none does."""
    text = _NUMBERED_NAME.sub(r"\g<0> ", unicodedata.normalize("NFKC", text))
    terms = [term for word in content_words(text) for term in (_pairs(word) if _SYLLABIC.match(word) else [word])]
    return list(dict.fromkeys(terms or index_terms(text)))


def content_words(text: str) -> list[str]:
    """Words without their endings and particles, and without those that every sentence has."""
    stems = (_stem(word) for word in _words(text) if word not in _STOP_WORDS)
    return [stem for stem in stems if not (_SYLLABIC.match(stem) and stem in _STOP_WORDS)]


def content_spans(text: str) -> list[tuple[int, int]]:
    """Where the words that carry meaning stand."""
    return [word.span() for word in re.finditer(r"\w+", text) if word[0].lower() not in _STOP_WORDS]


def _words(text: str) -> list[str]:
    return _WORD.findall(_CONTRACTION.sub("", unicodedata.normalize("NFKC", text).lower()))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if _SYLLABIC.match(word):
        # Only particles that end no common noun are cut from a word of two syllables.
        return word[0] if len(word) == 2 and word[1] in "은는을를에" else _KOREAN_ENDING.sub("", word)
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def _pairs(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(max(1, len(word) - 1))]
