"""Names and limits that the keys of letter ciphers, word codes and CipherGAN share."""

UNKNOWN = "_"  # in a plaintext, for a symbol that the key lacks
TABLE_CIPHERS = ("simple", "homophonic")  # their key is one table from symbols to meanings
WORD_CIPHERS = (*TABLE_CIPHERS, "periodic")
STEPS = ("letters", "characters", "crlf")  # what moves a periodic key on; `crlf` counts a line end as two characters
CHARACTER_FORMATS = ("letters", "signs", "characters")  # what a key of characters takes for symbols
MAX_PERIOD = 60  # that `solve` tries
