"""Each family and language, solved with no options unless the test is about one."""

import numpy as np
import pytest

import uncipher
from tests.samples import FOREIGN, HARBOUR, LETTER, MIXED, SENTENCE, bare, spaced, substitute, wrong
from uncipher import Key, encipher
from uncipher.text.languages import languages


def solve(text, **options):
    """The limit is never reached, so the result is the same on any machine."""
    solution = uncipher.solve(text, time_limit=120, **options)
    assert solution.stopped is None
    return solution


@pytest.mark.parametrize(
    ("cipher", "form", "key", "length", "written"),
    [
        ("shift", None, "3", 40, "shift 3"),
        ("shift", None, "rot13", 40, "shift 13 (ROT13)"),
        ("affine", None, "atbash", 40, "affine 25x + 25 (Atbash)"),
        ("affine", None, "7,2", 40, "affine 7x + 2"),
        ("simple", None, "lighthouse", 900, "simple, cipher alphabet keyed by LIGHTOUSE"),
        ("vigenere", None, "lemon", 76, "Vigenère, keyword LEMON"),
        ("vigenere", None, "keykey", 76, "Vigenère, keyword KEY"),
        ("vigenere", None, "31415", 150, "Vigenère, keyword DBEBF (Gronsfeld 31415)"),
        ("vigenere", None, "qpwoeirutyalskdjfhgzmx", 400, "Vigenère, keyword QPWOEIRUTYALSKDJFHGZMX"),
        ("vigenere", None, MIXED * 2 + "abcdefgh", 900, f"Vigenère, keyword {MIXED.upper() * 2}ABCDEFGH"),
        ("vigenere", "variant", "lantern", 150, "variant Vigenère, keyword LANTERN"),
        ("beaufort", None, "lantern", 150, "Beaufort, keyword LANTERN"),
        ("porta", None, "mountain", 150, "Porta, keyword MOUNTAIN"),
        ("autokey", None, "lantern", 150, "autokey, keyword LANTERN"),
        ("autokey", "beaufort", "lantern", 150, "Beaufort autokey, keyword LANTERN"),
        ("quagmire", "I", "spring,castle", 900, "Quagmire I, keyword CASTLE under A, plain alphabet keyed by SPRING"),
        (
            "quagmire",
            "II",
            "spring,castle",
            900,
            "Quagmire II, keyword CASTLE under A, cipher alphabet keyed by SPRING",
        ),
        ("quagmire", "III", "spring,castle", 900, "Quagmire III, keyword CASTLE under A, alphabets keyed by SPRING"),
        ("quagmire", "IV", "spring,wolf,castle", 900, "Quagmire IV, keyword CASTLE under A"),
    ],
)
@pytest.mark.parametrize("word_breaks", [True, False])
def test_the_family_and_the_key_as_people_write_it(cipher, form, key, length, written, word_breaks):
    plain = HARBOUR[:length]
    ciphertext = encipher(plain, cipher, key, form=form, word_breaks=word_breaks).ciphertext
    solution = solve(ciphertext)
    assert (solution.cipher, solution.lang, solution.verdict) == (cipher, "en", "solved")
    assert solution.plaintext == plain if word_breaks else bare(solution.plaintext) == bare(plain)
    assert str(solution.key).partition(":")[0].startswith(written)
    assert str(solution.key).endswith(written) or cipher in ("simple", "quagmire")
    assert uncipher.apply(solution.key, ciphertext) == solution.plaintext


def test_any_alphabet_at_each_place_of_the_period():
    random = np.random.default_rng(0)
    key = ",".join("".join(random.permutation(list(MIXED))) for _ in range(4))
    ciphertext = encipher(HARBOUR + LETTER, "periodic", key, word_breaks=False).ciphertext
    solution = solve(ciphertext)
    assert (solution.cipher, len(solution.key.tables), solution.verdict) == ("periodic", 4, "solved")
    assert wrong(solution.plaintext, HARBOUR + LETTER) <= 5
    assert all(len(set(table.values())) == len(table) for table in solution.key.tables)
    assert uncipher.apply(solution.key, ciphertext) == solution.plaintext


@pytest.mark.parametrize(("symbols", "word_breaks"), [(30, False), (70, False), (150, False), (70, True)])
def test_homophonic(symbols, word_breaks):
    ciphertext = encipher(HARBOUR, "homophonic", symbols=symbols, word_breaks=word_breaks, seed=1).ciphertext
    solution = solve(ciphertext)
    assert (solution.cipher, solution.verdict) == ("homophonic", "solved")
    assert wrong(solution.plaintext, HARBOUR) <= symbols / 30
    assert uncipher.apply(solution.key, ciphertext) == solution.plaintext


def test_two_thousand_symbols():
    words = spaced(HARBOUR + " " + LETTER).split()
    starts = np.random.default_rng(0).integers(len(words) - 6, size=1500)
    plain = "".join("".join(words[start : start + 6]) for start in starts)
    solution = solve(encipher(plain, "homophonic", symbols=2000, seed=0).ciphertext)
    assert wrong(solution.plaintext, plain) < len(plain) / 200


@pytest.mark.parametrize(
    ("meanings", "cribs"),
    [
        ({"100": " ", "101": " ", "102": " "}, []),
        ({"100": "", "101": ""}, []),
        ({"100": "th", "101": "ing"}, []),
        ({"100": "the", "101": "lighthouse"}, ["100=the", "101=lighthouse"]),
    ],
)
def test_symbols_for_the_space_for_nothing_for_groups_and_for_words(meanings, cribs):
    random, plain = np.random.default_rng(2), spaced(HARBOUR + " " + LETTER)
    rest = plain = plain if " " in meanings.values() else bare(plain)
    table = encipher(plain, "homophonic", symbols=40, seed=2).key.table | meanings
    symbols = []
    while rest:
        fitting = [meaning for meaning in table.values() if rest.startswith(meaning)]
        meaning = "" if "" in fitting and random.random() < 0.05 else max(fitting, key=len)
        symbols.append(random.choice([symbol for symbol in table if table[symbol] == meaning]))
        rest = rest[len(meaning) :]
    solution = solve(" ".join(symbols), cribs=cribs)
    assert {symbol: solution.key.table[symbol] for symbol in meanings} == meanings
    assert solution.plaintext == plain


@pytest.mark.parametrize("lang", FOREIGN)
@pytest.mark.parametrize("accents", [False, True])
def test_the_language_is_found(lang, accents):
    alphabet = languages()[lang].alphabet(accents)
    plain = alphabet.decode(alphabet.encode(FOREIGN[lang]))
    solution = solve(encipher(plain, "simple", alphabet=alphabet.letters, seed=0).ciphertext)
    assert solution.lang == lang
    assert wrong(solution.plaintext, plain) <= (6 if accents else 2)


@pytest.mark.parametrize(
    ("lang", "alphabet", "keyword"),
    [
        ("ru", None, "ключ"),
        ("ru", "абвгдеёжзийклмнопрстуфхцчшщъыьэюя", "ключ"),
        ("sv", "abcdefghijklmnopqrstuvwxyzåäö", "nyckel"),
        ("es", "abcdefghijklmnñopqrstuvwxyz", "llave"),
        ("fr", None, "clef"),
    ],
)
def test_vigenere_on_other_alphabets(lang, alphabet, keyword):
    solution = solve(encipher(FOREIGN[lang], "vigenere", keyword, lang=lang, alphabet=alphabet).ciphertext)
    assert (solution.lang, solution.key.keyword) == (lang, keyword)


@pytest.mark.parametrize("lang", ["cs", "de", "pl", "ru", "sv"])
@pytest.mark.parametrize("given", [True, False])
def test_accents_and_capitals_come_back(lang, given):
    plain = f"{FOREIGN[lang]} {FOREIGN[lang][0]}{FOREIGN[lang][1:60]}"
    ciphertext = encipher(plain, "simple", alphabet=languages()[lang].alphabet(True).letters, seed=1).ciphertext
    solution = solve(ciphertext, lang=lang if given else "auto")
    assert (solution.cipher, solution.key.symbols) == ("simple", "letters")
    assert sum(a != b for a, b in zip(solution.plaintext, plain, strict=True)) <= 3


def test_an_alphabet_of_ones_own_order():
    ciphertext = encipher(SENTENCE, "vigenere", "cat", alphabet=MIXED).ciphertext
    assert solve(ciphertext, cipher="vigenere", alphabet=MIXED).plaintext == SENTENCE


@pytest.mark.parametrize("key", [Key("vigenere", keyword="lantern", restart=True), Key("vigenere", keyword="lantern")])
def test_pages_under_one_key(key):
    pages = [HARBOUR[:45], HARBOUR[97:140], LETTER[:52]]
    solution = solve(encipher("\f".join(pages), key=key).ciphertext.split("\f"))
    assert (solution.plaintext.split("\f"), solution.key) == (pages, key)


def test_a_long_text_is_read_to_its_rarest_letter():
    plain = f"{HARBOUR} {LETTER}\n" * 40 + "A lazy fox jumps in the zoo next to the jail.\n" + HARBOUR
    assert solve(substitute(plain, MIXED)).plaintext == plain


@pytest.mark.parametrize(("family", "word_breaks"), [("simple", False), ("simple", True), ("vigenere", False)])
def test_a_long_text_with_no_wrong_letter_is_solved(family, word_breaks):
    solution = solve(encipher(f"{HARBOUR} {LETTER}", family, word_breaks=word_breaks, seed=3).ciphertext)
    assert (solution.cipher, solution.verdict) == (family, "solved")
    assert wrong(solution.plaintext, HARBOUR + LETTER) == 0


def test_a_columnar_cipher_is_read_from_its_true_first_column():
    """Begun at the second column, the text reads "hen he wrote ... that sort w"."""
    plain = "whenhewroteaboutnaturalhistoryforhimhistoriawastheknowledgeofobjectsdeterminedbyspaceandtimethatsort"
    key = Key(cipher="columnar", order=[10, 12, 1, 2, 5, 14, 3, 4, 7, 11, 9, 6, 13, 15, 8])
    assert bare(solve(encipher(plain, key=key).ciphertext).plaintext) == plain
