"""What the solver asks of an attack, and what it gets back. docs/architecture.md has a worked example."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol, TypeAlias

from uncipher.ciphers.stage import Cipher
from uncipher.solver.candidate import Candidate
from uncipher.solver.job import Job

AGAINST_STATISTICS = -4.3  # the log odds of a search that the text's statistics speak against

# How a crib that names symbols, such as `Q=R`, is meant: of every Q; of the first Q; or only if it changes no letter.
# With None the search is given no cribs at all, since they speak of a text further in.
SymbolCribs: TypeAlias = Literal["everywhere", "first", "unchanged"] | None


class Round(NamedTuple):
    """What a search has to show after one more helping of effort."""

    candidates: list[Candidate]  # best first
    settled: bool  # more effort is unlikely to change the best
    effort: float  # nominal milliseconds; never measured, so that runs repeat exactly
    peeled: Sequence[Cipher] = ()  # keys of an outer stage, whose plaintexts are to be attacked in turn


Search: TypeAlias = Iterator[Round]


class Lead(NamedTuple):
    """A search that is worth making. Its name is the same in every language and reading."""

    name: str
    families: tuple[str, ...]  # whose keys it finds
    job: Job
    # It is given the job with the cribs set against its text. It may raise MisfitError, at once or in any round.
    start: Callable[[Job], Search]
    first_effort: float  # nominal milliseconds that it is charged before it starts
    log_odds: float = 0.0  # what the statistics add to its family's prior; minus infinity if it can't fit
    symbol_cribs: SymbolCribs = "first"


class Attack(Protocol):
    def leads(self, job: Job) -> Iterator[Lead]:
        """The searches for those of `job.families` that it serves, with their odds from `job.features`.

        This is called for every reading and language, so it must be quick; the work is left to `Lead.start`.
        """
        ...
