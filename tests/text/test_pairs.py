import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncipher import InputError
from uncipher.text.pairs import given_pairs, listed_pairs, parallel_pairs


@pytest.mark.parametrize("separator", ["=", " =", "= ", " = ", " ", "\t", ",", "; ", ": ", " - ", " -> "])
def test_separators(separator):
    assert listed_pairs(f"# my own words\n\ncasa{separator}small hut\n", "file", "A=B") == [("casa", "small hut")]


@pytest.mark.parametrize(
    ("given", "pair"),
    [
        ("7 =", ("7", "=")),
        ("7=,", ("7", ",")),
        ("7 1,000", ("7", "1,000")),
        ([("a", "b")], ("a", "b")),
        ("a b = c", ("a b", "c")),
    ],
)
def test_either_half_may_hold_a_separator(given, pair):
    assert given_pairs(given, "A=B") == [pair]


@pytest.mark.parametrize("given", ["casa", "casa,hut,noun", "buenos días,good morning", "a=b,c=d", "a\tb\tc"])
def test_what_is_not_one_pair(given):
    with pytest.raises(InputError, match="one pair"):
        given_pairs(given, "A=B")


BOOK = [("4288", "house"), ("17", "new york"), ("905", "the")]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{group},{word},"),
        ("", ",{group},{word},,"),
        ("", "{id},{group},{word}"),
        ("", "{id},{group},{word},{note}"),
        ("", "{group},{word},{note}"),
        ("", "{group},{word},{count}"),
        ("", '"{group}","{word}",""'),
        ("Code group,Plain text\n", "{group},{word}"),
        ("word,code\n", "{word},{group}"),
        ("id,count,group,word,note\n", "{id},{count},{group},{word},seen"),
        ("My code book\n\nNo,Group,Word,\n,,,\n", "{id},{group},{word},"),
        ("My code book,,\nGroup,Word,Note\n", "{group},{word},seen"),
    ],
)
def test_a_list_from_a_spreadsheet(header, row, delimiter):
    rows = [
        row.format(id=at + 1, group=group, word=word, note=["sure", "", ""][at], count=50 - 7 * at)
        for at, (group, word) in enumerate(BOOK)
    ]
    assert listed_pairs((header + "\r\n".join(rows)).replace(",", delimiter), "file", "GROUP=WORD") == BOOK


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("4288,house,", BOOK[:1]),
        ("4288,house,\n17 new york", BOOK[:2]),
        ("1. 4288 house\n2. 17 new york", BOOK[:2]),
        ("1 the\n2 new york", [("1", "the"), ("2", "new york")]),
        ("1 new york\n2 san diego", [("1", "new york"), ("2", "san diego")]),
        ("1,the,sure\n2,of,\n3,and,", [("1", "the"), ("2", "of"), ("3", "and")]),
        ("1,4288,house\n2,4289,\n3,905,the", BOOK[::2]),
        (
            '5,the\n6,","\n7,,\n8,1,000\n9,"\n10,of',
            [("5", "the"), ("6", ","), ("7", ","), ("8", "1,000"), ("9", '"'), ("10", "of")],
        ),
        ("Spanish;English\ncasa;house", [("casa", "house")]),
        ("1,casa,house\n2,perro,dog", [("casa", "house"), ("perro", "dog")]),
    ],
)
def test_lists_that_could_be_mistaken(text, pairs):
    assert listed_pairs(text, "file", "GROUP=WORD") == pairs


@pytest.mark.parametrize("text", ["4288,12,house\n17,9,the", "4288,noun,house\n17,article,the", "17 the\n3,4288,house"])
def test_columns_that_cannot_be_told_apart_are_refused(text):
    with pytest.raises(InputError, match=r"file, line \d: expected one pair"):
        listed_pairs(text, "file", "GROUP=WORD")


def test_a_cell_of_two_lines_is_refused():
    with pytest.raises(InputError, match="line 2: a cell in quotes"):
        listed_pairs('17,the\n4288,"house\nor home"', "file", "GROUP=WORD")


@given(st.lists(st.tuples(st.integers(0, 9999).map(str), st.text('ab,;"=-1', min_size=1, max_size=4)), min_size=1))
def test_any_word_survives_a_spreadsheet(pairs):
    file = io.StringIO()
    csv.writer(file).writerows([("id", "group", "word", ""), *((at, *pair, "") for at, pair in enumerate(pairs))])
    assert listed_pairs(file.getvalue(), "file", "GROUP=WORD") == pairs


SENTENCES = [("Hola.", "Hello."), ('"Ven", dijo.', '"Come," he said.'), ("Son 3 perros.", "They are 3 dogs.")]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ([], "{foreign}\t{target}"),
        ([], "{foreign}\t{target}\t"),
        ([], "{foreign}\t{target}\tCC BY, no. {id}"),
        ([], "{id}\t{foreign}\t{target}"),
        ([], "s{id}\t{foreign}\t9{id}\t{target}"),
        ([], "{id}\tspa\t{foreign}\teng\t{target}\t"),
        (["id\tSpanish\tEnglish"], "{id}\t{foreign}\t{target}"),
        (["target\tsource"], "{target}\t{foreign}"),
    ],
)
def test_parallel_text(header, row):
    rows = [row.format(id=7 * at, foreign=foreign, target=target) for at, (foreign, target) in enumerate(SENTENCES)]
    assert parallel_pairs(header + rows, "file") == SENTENCES


@pytest.mark.parametrize("lines", [["Hola."], ["1\tHola.", "2\tVen."], ["Hola.\t", "Ven.\t"], ["a\tb", "c"]])
def test_parallel_text_without_translations_is_refused(lines):
    with pytest.raises(InputError, match="a tab, and its translation"):
        parallel_pairs(lines, "file")


def test_a_spreadsheets_quotes_are_removed_and_a_sentences_own_stay():
    lines = ['"Dijo ""sí""."\t"He said ""yes""."', '"Hola."\t"Hello."', "Adiós.\tGoodbye."]
    expected = [('Dijo "sí".', 'He said "yes".'), ('"Hola."', '"Hello."'), ("Adiós.", "Goodbye.")]
    assert parallel_pairs(lines, "file") == expected
