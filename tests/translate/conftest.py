import pytest

import uncipher
from tests.codes import foreign, sentences, text


@pytest.fixture(scope="package")
def texts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("texts")
    test, aligned = sentences(100, 7), sentences(600, 8)
    files = {
        "foreign": text(foreign(sentences(1200, 5))),
        "target": text(sentences(1200, 6)),
        "test": text(foreign(test)),
        "reference": text(test),
        "parallel": "".join(
            f"{' '.join(a)}\t{' '.join(b)}\tcredit\n" for a, b in zip(foreign(aligned), aligned, strict=True)
        ),
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    return folder


@pytest.fixture(scope="package")
def translator(texts):
    return uncipher.learn_translator(texts / "foreign", texts / "target", texts / "model", rounds=2)
