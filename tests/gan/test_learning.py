import dataclasses

import numpy as np
import pytest
import torch

import uncipher
from tests import codes
from tests.codes import HIDDEN, PLAIN, prose, scrambled, text
from uncipher.gan import training
from uncipher.gan.game import Game, Side, _gradient_penalty
from uncipher.gan.reading import Sources, character_banks
from uncipher.gan.settings import PRESETS

CORPUS, SECRET, NEW = prose(600, 1), prose(300, 2), prose(40, 3).replace("\n", " ", 30)


def agreement(one, other):
    return np.mean([a == b for a, b in zip(one, other, strict=True)])


@pytest.mark.parametrize(("period", "restart"), [(1, False), (3, True), (4, False)])
def test_it_learns_a_cipher_of_all_characters_and_reads_longer_new_lines(train, period, restart, tmp_path):
    secret, new = SECRET.lower(), NEW.lower()
    model = train(scrambled(secret, period, restart), CORPUS, secret)
    assert model.converged
    assert model.check.accuracy > 0.99
    assert (len(model.symbols), model.key.restart, model.key.symbols) == (period, restart, "characters")
    output = model.apply(scrambled(new, period, restart))
    assert agreement(output, new) > 0.99
    model.key.save(tmp_path / "key")
    assert uncipher.apply(tmp_path / "key", scrambled(new, period, restart)) == output


@pytest.mark.parametrize(
    ("key", "options"),
    [
        (uncipher.Key("shift", shift=7), {}),
        (uncipher.Key("vigenere", keyword="banana"), {}),
        (uncipher.Key("vigenere", keyword="ab"), {"word_breaks": False}),
        (uncipher.Key("vigenere", keyword="key", steps="characters"), {}),
    ],
)
def test_it_learns_a_cipher_of_letters_and_keeps_the_layout(train, key, options):
    model = train(uncipher.encipher(SECRET, key=key, **options).ciphertext, CORPUS)
    cipher = uncipher.encipher(NEW.rstrip(), key=key, **options).ciphertext
    assert (len(model.symbols), model.key.steps) == (len(key.keyword) or 1, key.steps)
    assert agreement(model.apply(cipher), uncipher.apply(key, cipher)) > 0.99


def test_words_beyond_the_vocabulary_are_one_unknown_word(word_model):
    assert word_model.converged
    assert len(word_model.key.table) == 30
    pairs = list(zip(word_model.apply(text(codes.simple())).split(), text(HIDDEN).split(), strict=True))
    known = [read == word for read, word in pairs if word in word_model.meanings]
    unknown = [read == "<?>" for read, word in pairs if word not in word_model.meanings]
    assert word_model.check.accuracy == pytest.approx(np.mean(known + unknown))
    assert word_model.check.known_accuracy == pytest.approx(np.mean(known))
    assert np.mean(known) > 0.95


def test_a_corpus_may_have_its_own_unknown_word(train):
    common = {*codes.WORDS[:9], "."}
    hidden, plain = ([[w if w in common else "<unk>" for w in line] for line in bank] for bank in (HIDDEN, PLAIN))
    model = train(text(codes.simple(hidden)), text(plain), text(hidden), tokens="words")
    assert (model.check.accuracy, model.check.known_accuracy) == (1, 1)
    assert model.apply(text(codes.simple(hidden))) == text(hidden)


def test_the_reference_steers_nothing_and_the_callers_random_numbers_are_left_alone(train, word_model):
    state = torch.get_rng_state()
    blind = train(text(codes.simple()), text(PLAIN), tokens="words", vocabulary=30)
    assert np.array_equal(blind.readings, word_model.readings)
    assert blind.check.accuracy is None
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("length", [900, None])
def test_a_cipher_that_it_cannot_learn_is_tried_again_and_reported(train, length):
    model = train(SECRET[::-1][:length], CORPUS, settings={"attempts": 2, "steps": 100})
    assert not model.converged
    ends = {check.attempt: check for check in model.history}
    assert [(attempt, check.step) for attempt, check in ends.items()] == [(1, 100), (2, 200)]
    assert model.check.distance == min(check.distance for check in ends.values())


@pytest.mark.parametrize(("settings", "killed"), [({}, 50), ({"batch": 8, "penalty": 1, "generator": "network"}, 30)])
def test_a_killed_run_resumes_to_the_same_result(train, tmp_path, monkeypatch, settings, killed):
    monkeypatch.setattr(training, "_SAVE_SECONDS", 0)
    monkeypatch.setattr(training, "_SAVE_SHARE", 1e9)
    arguments = scrambled(SECRET), CORPUS, None, {"steps": 20, "check": 5, "attempts": 2} | settings
    whole, steps = train(*arguments), []

    def kill(progress):
        steps.append(progress.stage)
        if len(steps) == killed:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(*arguments, checkpoint=tmp_path / "state", progress=kill)
    resumed = train(*arguments, checkpoint=tmp_path / "state", progress=kill)
    assert len(steps) <= 2 + 60 + 5
    assert resumed.history == whole.history
    assert np.array_equal(resumed.readings, whole.readings)
    with pytest.raises(uncipher.InputError, match="other texts or options"):
        train(*arguments, checkpoint=tmp_path / "state", seed=1)


@pytest.fixture(scope="module")
def banks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("banks")
    (folder / "cipher").write_text(scrambled(SECRET.lower(), 3, True))
    (folder / "corpus").write_text(CORPUS)
    return character_banks(Sources(folder / "cipher", folder / "corpus", None, None), None, None, None)


def new_game(banks, settings, device="cpu"):
    torch.manual_seed(0)
    return Game([Side(bank, banks, settings, torch.device(device)) for bank in (banks.cipher, banks.plain)], settings)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("timing", ["concatenated", "transformer"])
def test_a_step_leaves_no_tensor_on_the_cpu(banks, preset, timing):
    """PyTorch's `meta` device stands in for a GPU: it computes nothing, and refuses to mix devices."""
    game = new_game(banks, PRESETS[preset].changed({"timing": timing}), "meta")
    game.optimiser.step = lambda: None  # fused Adam has no kernel for it
    assert {tensor.device.type for tensor in (*game.step(0, 10), *game.parameters(), *game.buffers())} == {"meta"}


@pytest.mark.parametrize(
    "changes", [{}, {"embeddings": False, "timing": "none"}, {"penalty": 0, "timing": "transformer"}], ids=str
)
def test_a_step_of_the_paper_preset_moves_every_weight(banks, changes):
    game = new_game(banks, PRESETS["paper"].changed({"batch": 2, "warmup": 0, **changes}))
    before = [weight.clone() for weight in game.parameters()]
    assert all(map(torch.isfinite, game.step(0, 10)))
    assert not any(torch.equal(old, new) for old, new in zip(before, game.parameters(), strict=True))
    assert game.readings(3).sum(-1) == pytest.approx(np.ones((3, banks.size)), abs=1e-5)


def test_the_paper_preset_trains_and_exports(train):
    settings = {"steps": 2, "batch": 2, "length": 24}
    model = train(scrambled(SECRET.lower(), 3, True), CORPUS, settings=settings, preset="paper")
    assert not model.converged
    assert len(model.key.tables) == 3
    assert model.weights["embed.vectors"].shape == (len(model.symbols[0]), 256)


def test_the_mean_over_all_pairs_is_the_limit_of_samples(banks):
    """With a generator that is sure of itself, so that a soft forgery is also a drawn one."""
    exact = PRESETS["fast"].changed({"balance": 0, "cycle": "l1", "reach": 1})
    games = [new_game(banks, settings) for settings in (exact, dataclasses.replace(exact, batch=4096))]
    for game in games:
        for generator in game.generators:
            generator.logits.data *= 1e6
    mean, sampled = (list(map(float, game.step(0, 1))) for game in games)
    assert sampled == pytest.approx(mean, rel=0.05)


def test_the_penalty_is_the_squared_gap_between_the_slope_and_one():
    real, fake = torch.zeros(4, 3, 9), torch.ones(4, 3, 9)
    assert _gradient_penalty(lambda x: x.sum((0, 2))[None], real, fake).item() == pytest.approx((36**0.5 - 1) ** 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tokens": "letters"}, "tokens must be one of"),
        ({"settings": {"step": 1}}, "a setting must be one of"),
        ({"settings": {"steps": "1.5"}}, "steps must be a whole number"),
        ({"settings": {"rate": "nan"}}, "rate must be a number"),
        ({"settings": {"discriminator": "convolutions"}}, "batch=0 needs"),
        ({"device": "abacus"}, "can't use the device 'abacus'"),
        ({"reference": "too short"}, "the reference has 8 letters"),
        ({"cipher": "Far too short."}, "at least 200"),
        ({"cipher": "aaaa" * 100}, "two or more distinct"),
        ({"cipher": " \n"}, "the cipher is empty"),
        ({"tokens": "words", "unknown": "?"}, "doesn't have the unknown word"),
    ],
)
def test_bad_input_is_named(train, options, message):
    with pytest.raises(uncipher.InputError, match=message):
        train(**{"cipher": SECRET, "corpus": CORPUS} | options)


def test_a_rare_letter_outside_the_alphabet_does_not_move_the_key(train):
    cyrillic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщы")
    secret, corpus = (text.lower().translate(cyrillic) for text in (SECRET, CORPUS))
    alphabet = "абвгдежзиклмнопрстуфхцчшщы"
    secret = secret.replace("фзд ", "фздё ", 9)
    cipher = uncipher.encipher(secret.replace("ё", "§"), "vigenere", "гк", alphabet=alphabet).ciphertext.replace(
        "§", "ё"
    )
    assert agreement(train(cipher, corpus).apply(cipher), secret) > 0.98


def test_running_out_of_main_memory_is_one_line(command, monkeypatch, tmp_path):
    monkeypatch.setattr(Game, "step", lambda *_: torch.empty(2**58))
    (tmp_path / "cipher.txt").write_text(SECRET)
    (tmp_path / "corpus.txt").write_text(CORPUS)
    status, _, err = command("gan", "train", "cipher.txt", "--corpus", "corpus.txt", "-o", "model", "--device", "cpu")
    assert status == 2
    assert err.splitlines()[-1].startswith("uncipher: there isn't enough memory")
