"""One language's corpus, as learning needs it: sentences of lower-case tokens, their phrases, and models of them."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from uncipher.core.arrays import Bools, Ints
from uncipher.core.parallel import Threads
from uncipher.lm import trie
from uncipher.lm.build.count import Counts, count_all
from uncipher.lm.build.smooth import estimated
from uncipher.lm.ngrams import END, FIRST_TOKEN, RESERVED, Ngrams
from uncipher.lm.stream import Text, framed, rewritten
from uncipher.text.prose import ends_sentence, find_style, is_tokenised, tokens_of
from uncipher.translate.search.lattice import LONGEST_PHRASE
from uncipher.translate.search.sentences import Sentences, segments

_SHARD = 100_000  # sentences


class Language:
    """Words are numbered from the commonest down. `lines` are the text's own, and `sentences` are cut from them."""

    def __init__(self, pieces: Text, executor: Threads) -> None:
        """`pieces` is the text split at its spaces. Running text is tokenised here."""
        counted = dict(zip(pieces.vocabulary[FIRST_TOKEN:], pieces.stream.counts[FIRST_TOKEN:].tolist(), strict=True))
        self.tokenised = is_tokenised(counted)
        self.style = find_style(counted, self.tokenised)
        cased = rewritten(pieces, lambda piece: tokens_of(piece, self.tokenised, self.style))
        text = rewritten(cased, lambda token: [token.lower()])
        self.vocabulary, self.counts, self.digest = text.vocabulary, text.stream.counts, text.digest
        self.numbers = {word: number for number, word in enumerate(text.vocabulary) if number >= FIRST_TOKEN}
        self.forms = self._usual_forms(cased)
        tokens = np.concatenate(list(text.stream))
        self.lines = Sentences.of(tokens[tokens != END], np.diff(np.flatnonzero(tokens == END), prepend=-1) - 1)
        self.sentences = segments(self.lines, np.array(list(map(ends_sentence, self.vocabulary)))[self.lines.tokens])
        self._executor = executor
        self.phrases = self._count_ngrams(LONGEST_PHRASE)

    def _count_ngrams(self, order: int) -> Counts:
        every = np.arange(self.sentences.size)
        shards = (framed(*self.sentences.take(every[start : start + _SHARD])) for start in every[::_SHARD])
        return count_all(shards, order, self.size, self._executor)

    def _usual_forms(self, cased: Text) -> list[str]:
        """Return each word as it is most often written inside a sentence, where a capital is its own."""
        # A sentence may begin after the end of a line, and after any mark but a comma.
        precedes_start = np.array(
            [token == END or (not word[0].isalnum() and word != ",") for token, word in enumerate(cased.vocabulary)]
        )
        inside = np.zeros(len(precedes_start))
        for shard in cased.stream:
            inside += np.bincount(shard[1:][~precedes_start[shard[:-1]]], minlength=len(precedes_start))
        forms = list(self.vocabulary)
        for token in np.argsort(inside, kind="stable").tolist():  # the commonest form comes last, and so stays
            if token >= FIRST_TOKEN and inside[token]:
                forms[self.numbers[cased.vocabulary[token].lower()]] = cased.vocabulary[token]
        return forms

    @property
    def size(self) -> int:
        return len(self.vocabulary)

    @cached_property
    def is_word(self) -> Bools:
        """Which tokens are words or numbers, as against punctuation and placeholders such as `<unk>`."""
        return np.array([word not in RESERVED and any(map(str.isalnum, word)) for word in self.vocabulary])

    @cached_property
    def model(self) -> Ngrams:
        return estimated(self.phrases)

    @cached_property
    def trigrams(self) -> Ngrams:
        return estimated(self._count_ngrams(3))

    def sample(self, work: int, seed: Sequence[int]) -> Sentences:
        """Return random sentences whose squared lengths sum to about `work`, since that sum sets a stage's time."""
        order = np.random.default_rng(seed).permutation(self.sentences.size)
        size = 1 + np.searchsorted(np.cumsum(self.sentences.lengths[order] ** 2), work)
        return self.sentences.take(np.sort(order[:size]))

    @cached_property
    def _child(self) -> Callable[[Ints, Ints], Ints]:
        return trie.child_finder(self.phrases.token, self.phrases.first_child)

    def phrases_at(self, text: Sentences) -> Ints:
        """Return the phrase of each length that starts at each place of `text`, or ROOT if the sentence ends first.

        `text` must be some of this language's own sentences, so that all its phrases are in the trie.
        """
        found, ends = np.zeros((len(text.tokens), LONGEST_PHRASE), np.int32), text.first[text.owners + 1]
        nodes: Ints
        at, nodes = np.arange(len(text.tokens)), np.zeros(len(text.tokens), np.int64)
        for length in range(LONGEST_PHRASE):
            inside = at + length < ends[at]
            at, nodes = at[inside], nodes[inside]
            found[at, length] = nodes = self._child(nodes, text.tokens[at + length])
        return found

    @cached_property
    def spelled(self) -> Ints:
        """The words of each phrase, padded with FREE."""
        return trie.sequences(self.phrases.token, self.phrases.first_child, LONGEST_PHRASE)
