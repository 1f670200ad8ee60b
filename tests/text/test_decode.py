import codecs
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncipher import InputError, read_text
from uncipher.text import decode

TEXT = "53‡‡†305 “é” ¶8—;\nQWX’Z\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_read_the_same_however_they_were_saved(tmp_path, encoding, newline):
    (tmp_path / "a").write_text(TEXT, encoding=encoding, newline=newline)
    assert read_text(tmp_path / "a") == TEXT


def test_a_named_encoding_is_used(tmp_path):
    (tmp_path / "a").write_text("шифр", encoding="koi8-r")
    assert read_text(tmp_path / "a", "koi8-r") == "шифр"


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\x81\x8d", None, "isn't text"),
        (b"abc\xff", "utf-8", "--encoding"),
        (b"abc", "klingon", "no text encoding"),
        (b"a" * 101, None, "too large"),
    ],
)
def test_bad_files_are_named(tmp_path, monkeypatch, data, encoding, cause):
    monkeypatch.setattr(decode, "_MAX_BYTES", 100)
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "a", encoding)


RUSSIAN = "Вечером паром пришёл в гавань, и на пристани не было никого, кроме старика. Он чинил сеть и молчал."
POLISH = "Mieszkańcy wioski zauważyli, że światło w latarni wciąż się pali, choć nikt tam nie wchodził."
FRENCH = "Le gardien du phare était parti très tôt, et déjà personne ne savait où il était allé."
SENTENCES = [
    (RUSSIAN, "cp1251"),
    (RUSSIAN, "koi8-r"),
    (RUSSIAN.upper().replace("Ё", "Е"), "cp1251"),
    (RUSSIAN.lower().replace("ё", "е"), "koi8-r"),
    (" ".join(RUSSIAN.lower()), "cp1251"),
    ("Задание для Маши и Пети\n" + "QWBYQ XLIVI " * 40, "cp1251"),
    (POLISH, "cp1250"),
    ("Večer přijel přívoz a na nábřeží nebyl nikdo kromě starého muže.", "cp1250"),
    ("Az öreg halász késő este a hűvös kikötőben ült és hálót foltozott.", "cp1250"),
    (FRENCH, "cp1252"),
    ("¿Quién encendió el faro esta mañana? Nadie lo sabía.", "cp1252"),
    ("Fyrvaktaren på ön hade inte setts på tre dagar, men ljuset tändes ändå.", "cp1252"),
    ("O faroleiro não voltou, e as informações não chegaram à aldeia.", "cp1252"),
    ("9%Æ/Z±UBµkØR=pX¶ÐVÞ+e£÷¥¿F69HP@Kñ", "cp1252"),
    ("Akşam vapur geldiğinde iskelede yaşlı bir adamdan başka kimse yoktu.", "cp1254"),
    ("Το βράδυ ήρθε το πλοίο, και στην προβλήτα δεν ήταν κανείς εκτός από έναν γέρο.", "cp1253"),
]


@pytest.mark.parametrize(("text", "encoding"), SENTENCES)
def test_legacy_code_pages_are_told_apart(text, encoding):
    assert read_text(io.BytesIO(text.encode(encoding))) == text


@given(st.permutations("абвгдежзийклмнопрстуфхцчшщъыьэюя"), st.sampled_from(["cp1251", "koi8-r"]))
def test_the_case_of_a_russian_cryptogram_shows_its_code_page(letters, encoding):
    plain, cipher = "".join(sorted(letters)), "".join(letters)
    text = f"{RUSSIAN} {RUSSIAN}".translate(str.maketrans(plain + plain.upper(), cipher + cipher.upper()))
    assert read_text(io.BytesIO(text.encode(encoding))) == text


def test_bytes_that_fit_two_code_pages_are_refused_unless_the_language_settles_it():
    data = "Kje je ključ? Včeraj je bil tu.".encode("cp1250")
    with pytest.raises(InputError, match=r"--encoding (cp1250 or cp1252|cp1252 or cp1250)"):
        read_text(io.BytesIO(data))
    assert "ključ" in read_text(io.BytesIO(data), lang="sl")


def test_utf8_with_a_bad_byte_is_not_taken_for_a_code_page():
    with pytest.raises(InputError, match="UTF-8 only in part"):
        read_text(io.BytesIO(POLISH.encode() + b"\xe9"))


@pytest.mark.parametrize(
    "line", ["solve a", "solve a a", "solve a --lines", "solve a --json", "solve a --lines --json", "solve a a --pages"]
)
def test_solve_names_the_code_page(command, line):
    Path("a").write_text(codecs.encode(POLISH, "rot13"), encoding="cp1250")
    _, out, err = command(*line.split(), "--cipher", "shift", "--lang", "pl")
    assert "Windows-1250" in (out if "--json" in line else err)
    assert "Mieszkańcy" in out


@pytest.mark.parametrize("line", ["analyze a", "analyze a --json", "score a a", "encipher a --cipher shift"])
def test_other_commands_name_the_code_page(command, line):
    Path("a").write_text(POLISH, encoding="cp1250")
    assert "Windows-1250" in "".join(command(*line.split())[1:])
