import io

import pytest
import torch

import uncipher
from tests.codes import HIDDEN, PLAIN, simple, text

torch.set_num_threads(1)  # on a busy machine, threads that wait for each other are many times slower
QUICK = {"steps": 150, "attempts": 1}


def train(cipher, corpus, reference=None, settings=(), **options):
    files = [source and io.StringIO(source) for source in (cipher, corpus, reference)]
    return uncipher.train_gan(*files[:2], reference=files[2], settings=QUICK | dict(settings), threads=1, **options)


@pytest.fixture(name="train", scope="session")
def _train():
    return train


@pytest.fixture(scope="session")
def word_model():
    return train(text(simple()), text(PLAIN), text(HIDDEN), tokens="words", vocabulary=30)
