"""The cipher families, by what their keys look like."""

TABLE_CIPHERS = ("simple", "homophonic")  # a table from symbols to letters
FIXED_CIPHERS = ("shift", "affine")  # arithmetic on the alphabet, the same at every place
KEYWORD_CIPHERS = ("vigenere", "beaufort", "porta", "autokey")  # a keyword chooses the alphabet at each place
CIPHERS = (*FIXED_CIPHERS, *TABLE_CIPHERS, *KEYWORD_CIPHERS, "quagmire", "periodic")
WORD_CIPHERS = (*TABLE_CIPHERS, "periodic")

FORMS = {
    "vigenere": ("standard", "variant"),
    "autokey": ("standard", "variant", "beaufort"),
    "quagmire": ("III", "I", "II", "IV"),
}  # the first is the default
STEPS = ("letters", "characters", "crlf")  # what moves a periodic key on; `crlf` counts a line end as two characters
CHARACTER_FORMATS = ("letters", "signs", "characters")  # what a key of characters takes for symbols
MAX_PERIOD = 60  # that `solve` tries
