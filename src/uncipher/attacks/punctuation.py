"""Punctuation that was enciphered with the letters, as by an alphabet of 29 with `,`, `.` and `-`.

The models have no punctuation, so the searches give its symbols rare letters. Such a symbol is known by how much better
the text reads without it, and by standing between words. Which mark it is follows from how well a sentence could end
there.
"""

from itertools import combinations, pairwise, permutations

import numpy as np

from uncipher.attacks.table_problem import TableProblem
from uncipher.core.arrays import Floats, Ints
from uncipher.lm.score.full_score import SILENT, plaintext_costs, word_starts
from uncipher.search.substitution.channel import channel_costs
from uncipher.solver.candidate import Candidate

# For each mark, the usual log odds that a sentence ends where it stands, by the word model, in the development corpus.
_ENDS_SENTENCE = {".": -2.4, ",": -4.3, "-": -10.9, "?": -2.2, "!": -2.4, ";": -3.5, ":": -3.6}
_AT_THE_END = 6.0  # the same for a mark that ends the text
_USUAL = ".,-"
_RARE_MARK = 3.0  # nats against any other
_A_MARK, _AN_OCCURRENCE = 3.0, 3.0  # nats for saying that a symbol is a mark, and for each place where it stands
_MOST_SHARE = 0.07  # of the text, for one mark
_MOST_MARKS, _MOST_STEPS = 5, 12
_SURE_OF_A_MARK = 0.8
_BETWEEN_WORDS = 0.7  # the share of a mark's occurrences that must be
_HOPELESS = 1.9  # a cost ratio
_WEIGHED = 30  # occurrences


def with_punctuation(task: TableProblem, key: Ints, found: Candidate) -> list[Candidate]:
    """The key with some symbols read as marks, if the cipher's alphabet has marks and the text reads better so."""
    symbols, problem = task.job.ciphertext.symbols, task.problem
    visible = [symbol for symbol in symbols if symbol in _ENDS_SENTENCE or symbol == "'"]
    letters = "".join(symbol for symbol in symbols if symbol not in visible and symbol != " ")
    one_case = letters.isalpha() and letters in (letters.lower(), letters.upper())
    if not (visible and one_case and "words" in task.job.model.units and found.cost_ratio < _HOPELESS):
        return []
    rare = [int(one) for one in problem.free if 0 < task.uses[one] <= _MOST_SHARE * len(problem.text)]
    space = task.job.model.alphabet.space
    # Where the gaps are word breaks, a hyphen reads as one more.
    as_marks = [SILENT, space] if task.job.ciphertext.word_breaks else [SILENT]
    key, cost = _climb(task, key, rare, as_marks)
    silent = [symbol for symbol in rare if key[symbol] in as_marks]
    inside = [
        one for one in silent if len(_neighbours(task, key, one)) < _BETWEEN_WORDS * min(task.uses[one], _WEIGHED)
    ]
    if not silent or len(silent) > _MOST_MARKS or len(inside) > visible.count("'"):
        return []
    marks = _name_marks(task, key, [one for one in silent if one not in inside], visible) | dict.fromkeys(inside, "'")
    confidence = np.where(np.isin(np.arange(len(key)), silent), _SURE_OF_A_MARK, found.confidence)
    if task.family != "simple":
        cost += channel_costs(np.where(key >= 0, task.uses, 0), problem.group, key.clip(0)[None])[0]
    return [task.candidate(key.clip(0), cost, confidence, found.method, key[:, None], marks)]


def _climb(task: TableProblem, key: Ints, rare: list[int], as_marks: list[int]) -> tuple[Ints, float]:
    """Improve a key one change at a time, and give its cost. The first change must make a symbol a mark.

    After that a rare symbol may also take a free letter or swap with another, since the marks held letters that they
    wanted.
    """
    letters = np.arange(len(task.job.model.alphabet))

    def costs(keys: Ints) -> Floats:
        marks = np.isin(keys[:, rare], as_marks) @ (_A_MARK + _AN_OCCURRENCE * task.uses[rare])
        return plaintext_costs(task.full_model, task.problem.text, keys) + marks

    cost = costs(key[None])[0]
    for step in range(_MOST_STEPS):
        meanings = [*as_marks, *np.setdiff1d(letters, key[task.uses > 0])] if step else as_marks
        changes = [{symbol: meaning} for symbol in rare for meaning in meanings]
        if step:
            changes += [{one: key[other], other: key[one]} for one, other in combinations(rare, 2)]
        keys = np.tile(key, (len(changes), 1))
        for row, change in zip(keys, changes, strict=True):
            row[list(change)] = list(change.values())
        if not changes or task.job.budget.spent or (found := costs(keys)).min() >= cost:
            break
        key, cost = keys[found.argmin()], found.min()
    return key, float(cost)


def _neighbours(task: TableProblem, key: Ints, symbol: int) -> list[tuple[list[str], list[str]]]:
    """The two words to each side of the symbol's first occurrences, leaving out those that are inside a word."""
    alphabet, codes = task.job.model.alphabet, key[task.problem.text]
    spoken = codes != SILENT
    text = alphabet.decode(codes[spoken])
    cuts = (np.cumsum(spoken) - spoken)[task.problem.text == symbol][:_WEIGHED].tolist()
    if task.job.unit == "letters":
        starts = [*word_starts(task.full_model, codes[spoken]), len(text)]
        words = [text[start:end] for start, end in pairwise(starts)]
        numbers = [starts.index(cut) for cut in cuts if cut in starts]
        return [(words[max(number - 2, 0) : number], words[number : number + 2]) for number in numbers]
    between = [cut for cut in cuts if " " in f" {text} "[cut : cut + 2]]
    return [(text[:cut].split()[-2:], text[cut:].split()[:2]) for cut in between]


def _name_marks(task: TableProblem, key: Ints, silent: list[int], visible: list[str]) -> dict[int, str]:
    """Each symbol takes a different mark, of those that the cipher's alphabet may have."""
    model = task.job.model

    def ends_sentence(left: list[str], right: list[str]) -> float:
        if not right:
            return _AT_THE_END
        parted = model.score(left, "words") + model.score(right, "words")
        return (parted - model.score(left + right, "words")) * np.log(10)

    odds = [np.mean([ends_sentence(*words) for words in _neighbours(task, key, one)] or [0]) for one in silent]
    marks = [mark for mark in _ENDS_SENTENCE if mark in _USUAL or mark in visible]

    def misfit(chosen: tuple[str, ...]) -> float:
        apart = sum((own - _ENDS_SENTENCE[mark]) ** 2 / 8 for own, mark in zip(odds, chosen, strict=False))
        return float(apart + sum(_RARE_MARK for mark in chosen if mark not in _USUAL))

    named = min(permutations(marks, min(len(silent), len(marks))), key=misfit)
    return dict(zip(silent, [*named, *"," * len(silent)], strict=False))
