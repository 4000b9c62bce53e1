"""How names are split into words and compared, in any script."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from urllib.parse import unquote

import regex
import Stemmer

# Longer texts are compared by their beginning, so that one huge literal costs no more than a paragraph.
MAX_COMPARED_CHARACTERS = 2000

# Most names need none of the patterns below, which are several times slower.
_PLAIN_WORDS = re.compile(r"(?:[A-Za-z][a-z]*+(?: |$))++")
_CAMEL_BOUNDARY = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])[\u0300-\u036f]+")
_WORD = regex.compile(
    r"""
    \p{Han}                                # Ideographs stand alone, since their scripts use no spaces.
    | [[\p{L}\p{M}]--\p{Han}]+
    | \p{N}+(?:\.\p{N}+)*
    | [<>]=? | [+\#%±≠\p{Sc}]              # Signs are words: they tell C from C++, and >= 65 from <= 65.
    | (?<=^|[\s(\[<>=])-(?=\d)             # A minus before a number: -20.
    | (?<=[\w(/])-(?=$|[)/\s])             # CD4- and (-).
    """,
    regex.V1 | regex.VERBOSE,
)
# The hyphen in "pre- and postnatal" is no sign.
_SUSPENDED_HYPHEN = re.compile(r"[-−–‑](?=\s(?i:and|or|to|und)\b)")
_SIGN_FORMS = str.maketrans(
    {"≥": ">=", "⩾": ">=", "≧": ">=", "≤": "<=", "⩽": "<=", "≦": "<=", "−": "-", "–": "-", "‑": "-"}
)
_THOUSANDS_MARK = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_BARE_DECIMAL_POINT = re.compile(r"(?<![\w.])\.(?=\d)")
# Only a letter on its own is a symbol; one beside other Greek letters is part of a Greek word.
_GREEK_SYMBOL = regex.compile(r"(?<!\p{Greek})[α-ω](?!\p{Greek})")
_CODE = re.compile(r"[^\W_]+(?:[-./_][^\W_]+)*")
_CODE_PUNCTUATION = str.maketrans("", "", "-./_")
_MIN_CODE_CHARACTERS = 4
_POSSESSIVE = regex.compile(r"['’]s\b")

SIGNS = frozenset({"+", "-", "±", "<", ">", "<=", ">=", "≠"})
"""The words that turn a name into another: CD4+ and CD4-, or age >= 65 and age <= 65."""
FUNCTION_WORDS = frozenset(
    {"a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "had", "has", "have", "in", "is", "it", "its"}
    | {"of", "on", "or", "that", "the", "this", "to", "was", "were", "which", "with"}
)
_NUMBER_WORDS = {
    word: str(number)
    for series in (
        "i ii iii iv v vi vii viii ix x xi xii",
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    )
    for number, word in enumerate(series.split(), 1)
}


def readable(name: str) -> str:
    """Rewrite an identifier such as `hasFirst_name` as words, for a language model."""
    name = name[:MAX_COMPARED_CHARACTERS]
    return " ".join((name if " " in name else _CAMEL_BOUNDARY.sub(" ", name)).replace("_", " ").split())


def words(text: str) -> list[str]:
    """Split a text into lower-case words without accents. Numbers and signs are words too."""
    text = text[:MAX_COMPARED_CHARACTERS]
    if _PLAIN_WORDS.fullmatch(text):
        return text.lower().split()
    return [*chain.from_iterable(map(_words_of_token, _SUSPENDED_HYPHEN.sub("", text).split()))]


@lru_cache(maxsize=1 << 16)
def _words_of_token(text: str) -> list[str]:
    """Split what stands between two spaces. Texts repeat such tokens far more often than themselves."""
    if not text.islower():
        text = _CAMEL_BOUNDARY.sub(" ", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).translate(
            _SIGN_FORMS
        )
        text = _GREEK_SYMBOL.sub(_letter_name, text.casefold())
    text = text.casefold()
    if "," in text or "." in text:
        text = _BARE_DECIMAL_POINT.sub("0.", _THOUSANDS_MARK.sub("", text))
    return _WORD.findall(_POSSESSIVE.sub("", text) if "'" in text or "’" in text else text)


def _letter_name(letter: "regex.Match[str]") -> str:
    # Unicode spells it "lamda". The dots part it from its neighbours, where a space would turn a hyphen into a sign.
    return f"·{unicodedata.name(letter[0]).split()[-1].replace('LAMDA', 'LAMBDA')}·"


@lru_cache(maxsize=1 << 15)
def normalise(text: str) -> str:
    """Return the form under which two names count as equal."""
    return " ".join(words(text))


@lru_cache(maxsize=1 << 18)
def stem(word: str) -> str:
    """Strip an English ending. Words of other languages mostly pass unchanged."""
    # A stemmer must not be shared between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def stems(text_words: Iterable[str]) -> list[str]:
    """Return the stems of the words that carry meaning. A final "a" does, as in "vitamin a"."""
    listed = list(text_words)
    kept = [word for word in listed if word not in FUNCTION_WORDS] or listed
    if len(listed) > len(kept) and listed[-1] == "a":
        kept.append("a")
    return [stem(word) for word in kept]


def content_stems(text: str) -> list[str]:
    """Return the `stems` of a text's words."""
    return stems(words(text))


def number_of(word: str) -> str:
    """Return a word's number in digits, whether it is written so, as a Roman numeral or as an ordinal; else ""."""
    return _NUMBER_WORDS.get(word) or (word.lstrip("0") or "0" if word[:1].isdigit() else "")


def squeezed(text: str) -> str:
    """Return a text's letters and digits alone, so that VCT-R640 and vctr 640 read the same."""
    return "".join(filter(str.isalnum, text[:MAX_COMPARED_CHARACTERS].casefold()))


def codes_in(text: str) -> list[str]:
    """Return the model numbers and other codes of a text, without their punctuation: "vctr640" for VCT-R640."""
    if text.replace(" ", "").isalpha():
        return []
    codes = (code.translate(_CODE_PUNCTUATION) for code in _CODE.findall(text[:MAX_COMPARED_CHARACTERS].casefold()))
    return [code for code in codes if len(code) >= _MIN_CODE_CHARACTERS and not code.isalpha()]


def estimate_tokens(text: str) -> int:
    """Guess how many tokens an encoder makes of a text, without a tokenizer."""
    return 2 + min(len(text.encode(errors="replace")) // 4, 62)


def script_of(text: str) -> str:
    """Name the script of a text's first letter, such as LATIN or CJK."""
    return unicodedata.name(next(filter(str.isalpha, text), "a"), "").partition(" ")[0]


def is_acronym(name: str) -> bool:
    """Tell whether a name is a short run of capitals, such as ALS, T2D or MRIs."""
    return len(name) <= 8 and " " not in name and 2 * sum(map(str.isupper, name)) > sum(map(str.isalpha, name))


def split_iri(iri: str) -> tuple[str, str]:
    """Split an IRI into its namespace and its local name."""
    trimmed = iri.rstrip("/#")
    cut = (trimmed.rfind("#") + 1) or (trimmed.rfind("/") + 1) or (trimmed.rfind(":") + 1)
    return trimmed[:cut], trimmed[cut:]


def name_from_iri(iri: str) -> str | None:
    """Return the local name, unless it is a serial number or a hash, which would match by accident."""
    local = unquote(split_iri(iri)[1])
    digits = sum(map(str.isdigit, local))
    is_opaque = digits >= sum(map(str.isalpha, local)) or (digits >= 4 and "_" not in local and digits > len(local) / 4)
    return None if is_opaque else local
