import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncipher import InputError
from uncipher.text.reading import FORMATS, Source


def spelled(ciphertext):
    """The symbols, parted by commas within a word and by spaces between words."""
    names = np.array([*ciphertext.symbols, "~", "?"], object)[ciphertext.codes]
    return " ".join(",".join(word) for word in np.split(names, np.flatnonzero(ciphertext.word_starts)))


@pytest.mark.parametrize(
    ("text", "format", "expected"),
    [
        ("Ab, c’d-efg 12 h!", "letters", "a,b c,d e,f,g h"),
        ("ab cd ef gh ij kl mn o", "letters", "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o"),
        ("a b c d e f g h", "letters", "a,b,c,d,e,f,g,h"),
        ("a b c   d e   f g h i", "letters", "a,b,c d,e f,g,h,i"),
        ("e\u0301 éa", "letters", "é é,a"),
        ("aA1+bB\ncC2/dD", "signs", "a,A,1,+,b,B,c,C,2,/,d,D"),
        ("👩‍🚀🙂❤️❤👩‍🚀", "signs", "👩‍🚀,🙂,❤,❤,👩‍🚀"),
        ("1 22 3\n4 22", "numbers", "1,22,3,4,22"),
        ("01,22,03,\n04,22", "numbers", "1,22,3,4,22"),
        ("7 07 12", "numbers", "7,07,12"),
        ("1; 22; 3; 4", "numbers", "1,22,3,4"),
        ("[1, 22, 3, 4]", "numbers", "1,22,3,4"),
        ('"1","22","3","4"', "numbers", "1,22,3,4"),
        ("1.22.3.4", "numbers", "1,22,3,4"),
        ("1/22/3/4", "numbers", "1,22,3,4"),
        ("1    22   333  4    5\n6    7", "numbers", "1,22,333,4,5,6,7"),
        ("  1  22   3 444   5", "numbers", "1,22,3,444,5"),
        ("1 22 / 3 | 4 5 6", "numbers", "1,22 3 4,5,6"),
        ("1-22-3 4-5 6-7-8-9", "numbers", "1,22,3 4,5 6,7,8,9"),
        ("1 22 3  4 5  6 7 8 9", "numbers", "1,22,3 4,5 6,7,8,9"),
        ("1 22 ? 3 4? 5", "numbers", "1,22,?,3,4,5"),
        ("```csv\n1,22,3\n```\n", "numbers", "1,22,3"),
        ("1.0,22.0,30.0\n4.0", "numbers", "1,22,30,4"),
        ("１,２２,３", "numbers", "1,22,3"),
        ("1122331144", "pairs", "11,22,33,11,44"),
        ("11223 31144 55", "pairs", "11,22,33,11,44,55"),
        ("111222333", "triples", "111,222,333"),
        ("zzz c. y.. C. c. zzz S001 zzz c. y..", "names", "zzz,c.,y..,C.,c.,zzz,S001,zzz,c.,y.."),
        ("#KEY: x\n1 22 <CATCHWORD 3\n4>\n#PAGE: 2\n3 4 5", "numbers", "1,22,3,4,5"),
        ("a plain title\nqq xzj qqvk\nplain end", "letters", "q,q x,z,j q,q,v,k"),
        ("Page 7\n1 22 3 4 5 6 7 8 9 10 11 12 13 14 15", "numbers", "1,22,3,4,5,6,7,8,9,10,11,12,13,14,15"),
    ],
)
def test_the_likeliest_readings(text, format, expected):
    assert (format, expected) in [(one.format, spelled(one)) for one in next(Source(text).readings())]


@pytest.mark.parametrize(
    ("text", "format", "expected"),
    [
        ("Ab, “c” 3d\r\n", "letters", "Xx, “x” 3x\r\n"),
        ("1, 2, 3,\n4, 5\n", "numbers", "xxx\nxx\n"),
        ("1 2 / 3 4 5 /\n6", "numbers", "xx xxx\nx"),
        ("#DATE: 1650\n1 2 <CLEARTEXT LA Anno\nDomini> 3 ? 4", "numbers", "xx Anno\nDomini x?x"),
        ("1 2 3 Your Majesty's servant 4 5.\n6 7", "numbers", "xxx Your Majesty's servant xx.\nxx"),
        (
            "Sent: 2024-01-31\nFrom: 7th army\n" + "1,2,3," * 20,
            "numbers",
            "Sent: 2024-01-31\nFrom: 7th army\n" + "x" * 60,
        ),
        ("a plain title\nqq xzj", "letters", "a plain title\nxx xxx"),
    ],
)
def test_plaintext_takes_the_layout(text, format, expected):
    ciphertext = Source(text).read(format)
    assert "".join(ciphertext.written(["x"], ciphertext.codes.clip(max=0))) == expected


@given(st.text("abcXYZ .,'-\n\té1", min_size=1).filter(str.strip))
def test_writing_the_symbols_back_gives_the_text(text):
    ciphertext = Source(text).read("letters")
    assert "".join(ciphertext.written(ciphertext.symbols, ciphertext.codes)) == text


@given(
    st.lists(st.sampled_from([*"ab1209 \n\f,?/|#:<>\ufffc\u0301", "#KEY: ", "<CLEARTEXT ", "plain"])).map("".join)
    | st.text(),
    st.sampled_from([None, *FORMATS]),
)
def test_any_text_is_read_or_refused(text, format):
    try:
        readings = [one for batch in Source(text).readings(format) for one in batch]
    except InputError:
        return
    assert readings
    for one in readings:
        assert len(one.codes) == len(one.gaps) == len(one.slots)
        assert one.codes.max() == len(one.symbols) - 1
        assert one.page_starts()[0] <= one.slots[0]
