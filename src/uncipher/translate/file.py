"""The translator's file: a ZIP archive of a JSON header, the phrase table's arrays and the target's language model."""

import io
import json
import zipfile
from dataclasses import asdict
from pathlib import Path

import numpy as np

from uncipher.core.arrays import Array
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike, file_errors, replacing
from uncipher.lm.build.train import FINE_STEP
from uncipher.lm.io import store
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.search.problem import FREE
from uncipher.text.prose import Style
from uncipher.translate.entries import Entries
from uncipher.translate.search.lattice import LONGEST_PHRASE
from uncipher.translate.translator import Translator
from uncipher.translate.verdict import Assessment

FORMAT = 2  # format 1 lacks the score and the confidence
_HEADER, _UNIT = "uncipher-translator.json", "tokens"
_TYPES = {  # of the archive's arrays, which are stored little-endian
    "source": np.int32,
    "target": np.int32,
    "cost": np.float32,
    "chance": np.float32,
    "swaps": np.float32,
    "names": bool,
    "confidence": np.float32,
}
_MOST_BYTES = 2**31


def save_translator(translator: Translator, path: PathLike) -> None:
    unit = store.pack_unit(translator.model, translator.target_words, 0, FINE_STEP, 0)
    header = {"format": FORMAT, "model": asdict(unit.info), "styles": translator.styles}
    header |= {name: getattr(translator, name) for name in ("settings", "glossary", "source_words")}
    source, target, cost, probability = translator.entries
    arrays: dict[str, Array] = {"source": source, "target": target, "cost": cost, "chance": probability}
    arrays |= {"swaps": translator.swaps, "names": translator.names}
    header["score"] = translator.score
    if translator.assessment:
        arrays["confidence"] = translator.assessment.confidence
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        store.add_member(archive, _HEADER, json.dumps(header).encode())
        store.add_member(archive, f"{_UNIT}.zip", unit.data, zipfile.ZIP_STORED)
        for name, array in arrays.items():
            store.add_member(archive, name, array.astype(np.dtype(_TYPES[name]).newbyteorder("<")).tobytes())


def load_translator(source: "PathLike | Translator") -> Translator:
    """Read a file that `learn_translator` wrote. A Translator is returned as it is."""
    if isinstance(source, Translator):
        return source
    with file_errors("read", source), Path(source).open("rb") as stored:
        if _HEADER.encode() not in (start := stored.read(100)):
            raise InputError(f"{source} isn't a translator; `uncipher translate learn` makes one")
        file = io.BytesIO(start + stored.read())
    try:
        return _read(file, source)
    except Exception as error:  # the archive's checksums catch damage, which surfaces in many ways
        if isinstance(error, MemoryError) or "upgrade" in str(error):
            raise
        raise InputError(f"the translator {source} is damaged or cut short") from error


def _read(file: io.BytesIO, name: PathLike) -> Translator:
    """Read the archive, and check every index in it, since the decoder's kernels don't."""
    with zipfile.ZipFile(file) as archive:
        header = json.loads(store.read_member(archive, _HEADER, _MOST_BYTES))
        if header["format"] > FORMAT:
            raise InputError(f"the translator {name} has format {header['format']}; upgrade uncipher to read it")
        source, target, cost, probability, swaps, names = (
            _read_array(archive, member) for member in ("source", "target", "cost", "chance", "swaps", "names")
        )
        assessment = _read_assessment(archive, header.get("score"), len(cost))
    info, source_words = store.UnitInfo(**header["model"]), list(map(str, header["source_words"]))
    target_words = store.read_vocabulary(file, name, _UNIT, info)
    source, target = (words.reshape(len(cost), LONGEST_PHRASE) for words in (source, target))
    for phrases, words in ((source, source_words), (target, target_words)):
        if not all(words[FIRST_TOKEN:]) or phrases.min(initial=0) < FREE or phrases.max(initial=0) >= len(words):
            raise ValueError("a word is empty or out of range")
        if ((phrases[:, :-1] == FREE) & (phrases[:, 1:] != FREE)).any():
            raise ValueError("a phrase has a gap")
    if len(info.ngrams) < 2 or len(target_words) <= FIRST_TOKEN or not (np.abs(np.append(cost, swaps)) < 1e6).all():
        raise ValueError("the model is empty, or a cost is out of range")
    one, other = (Style(bool(elides), tuple(spaced), bool(apart)) for elides, spaced, apart in header["styles"])
    return Translator(
        source_words=source_words,
        target_words=target_words,
        styles=(one, other),
        entries=Entries(source, target, cost, probability.reshape(len(cost))),
        swaps=swaps.reshape(2, len(source_words)),
        names=names.reshape(len(source_words)),
        model=store.read_ngrams(file, name, _UNIT, info),
        glossary={str(word): str(meaning) for word, meaning in header["glossary"].items()},
        settings=dict(header["settings"]),
        assessment=assessment,
    )


def _read_array(archive: zipfile.ZipFile, member: str) -> Array:
    kind = np.dtype(_TYPES[member])
    return np.frombuffer(store.read_member(archive, member, _MOST_BYTES), kind.newbyteorder("<")).astype(kind)


def _read_assessment(archive: zipfile.ZipFile, score: float | None, entries: int) -> Assessment | None:
    if score is None:
        return None
    confidence = _read_array(archive, "confidence").reshape(entries)
    if not (0 <= score <= 1 and ((confidence >= 0) & (confidence <= 1)).all()):
        raise ValueError("a confidence is not a probability")
    return Assessment(float(score), confidence)
