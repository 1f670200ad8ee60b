"""Everything worth trying: each reading of the text, in each language, by each attack; and the prior of each.

The prior is in nats. It is taken off an attempt's evidence, and it also sets the attempt's share of the time.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from uncipher.ciphers.apply import undo
from uncipher.ciphers.registry import FAMILIES, MOST_STAGES, attack_class
from uncipher.ciphers.stage import Cipher
from uncipher.core.budget import Budget
from uncipher.core.cluster import Workers
from uncipher.core.errors import InputError
from uncipher.lm.model import Model, bundled_names, load_model
from uncipher.solver.attack import Attack, Lead, Search
from uncipher.solver.candidate import Candidate
from uncipher.solver.crib_dragging import with_cribs
from uncipher.solver.evidence import noise_cost
from uncipher.solver.given import GivenKey, table_as_cribs
from uncipher.solver.job import Job, Layer, Reading
from uncipher.solver.options import EXACT, Options
from uncipher.study.features import Features
from uncipher.text.ciphertext import Ciphertext
from uncipher.text.languages import FIRST_LANGUAGE
from uncipher.text.reading import Source

# Nats against each language but the first, each format but the likely ones, and ignoring what look like word breaks.
# Like the families' costs, they are a judgement.
OTHER_LANGUAGE, OTHER_FORMAT, OTHER_BREAKS = 5.0, 4.0, 5.0
_SHARE_POWER = 0.75  # time goes as this power of the odds, since a search that is unlikely to be needed is often quick
_MOST_SHORTFALL = 4.3  # nats of a source's shortfall that count against its share of the time
_READING_SECONDS = 1e-6  # a character, for the unlikely readings together


def handicap(cost: float) -> float:
    """How many times less time an attempt gets for having this many nats against it."""
    return math.exp(_SHARE_POWER * cost)


@dataclass(eq=False)
class Attempt:
    """A lead, and how far its search has gone."""

    lead: Lead
    language_cost: float
    family_cost: float  # nats against its family, beside the likeliest family that can fit, less its lead's log odds
    shortfall: float = 0.0  # nats by which its reading is a worse model of the whole input than the best
    source_shortfall: float = 0.0  # the part of that which all readings of its source have
    search: Search | None = None
    rounds: int = 0
    effort: float = 0.0
    settled: bool = False
    finished: bool = False
    error: InputError | None = None
    candidates: list[Candidate] = field(default_factory=list)  # best first, with the prior taken off their evidence

    def __post_init__(self) -> None:
        self.reading, self.model = self.lead.job.reading, self.lead.job.model
        self.evidence = -math.inf
        self.set_shortfall(0.0, 0.0)

    @property
    def likely(self) -> bool:
        """Whether it is in the first language, on a likely reading."""
        return not (self.language_cost or self.reading.cost)

    def set_shortfall(self, shortfall: float, source_shortfall: float) -> None:
        self._keep(self.candidates, shortfall - self.shortfall)
        self.shortfall, self.source_shortfall = shortfall, source_shortfall
        against = self.family_cost + self.language_cost + self.reading.cost + min(source_shortfall, _MOST_SHORTFALL)
        self.handicap = handicap(against)

    def offer(self, candidates: list[Candidate]) -> None:
        """Keep a round's candidates, unless an earlier round had better."""
        charge = self.language_cost + self.reading.cost + self.shortfall
        if candidates and candidates[0].evidence - charge >= self.evidence - 1e-6:
            self._keep(candidates, charge)

    def _keep(self, candidates: list[Candidate], charge: float) -> None:
        self.candidates = [replace(one, evidence=one.evidence - charge) for one in candidates]
        self.evidence = self.candidates[0].evidence if candidates else -math.inf

    def start(self) -> Search:
        return with_cribs(self.lead)


@dataclass(eq=False)
class _Branch:
    """One source of one layer, with the readings of it that have been made."""

    layer: Layer
    source: Source
    batches: Iterator[list[Ciphertext]]
    readings: list[Reading] = field(default_factory=list)
    features: dict[str, Features] = field(default_factory=dict)
    noise: dict[tuple[str, bool], float] = field(default_factory=dict)

    def read_more(self) -> list[Reading]:
        """The next batch of readings: first the likely ones, then the others."""
        likely_formats, first = {one.ciphertext.format for one in self.readings}, len(self.readings)
        for ciphertext in next(self.batches, []):
            cost = 0.0 if not first else OTHER_BREAKS if ciphertext.format in likely_formats else OTHER_FORMAT
            features = self.features.setdefault(ciphertext.format, Features(ciphertext))
            self.readings.append(Reading(self.layer, self.source, ciphertext, features, cost))
        return self.readings[first:]

    def noise_cost(self, format: str | None = None, whole: bool = False) -> float:
        """Of the whole input, with the text in its likeliest format unless another is given."""
        name = format or self.readings[0].ciphertext.format, whole
        if name not in self.noise:
            self.noise[name] = self.layer.cost + noise_cost(self.source, *name)
        return self.noise[name]


class Plan:
    """A tree of texts, and the attempts on them. It grows when the likely attempts fail, or a stage is taken off."""

    def __init__(self, text: str, options: Options, own: Model | None, budget: Budget, executor: Workers) -> None:
        self._budget, self._executor = budget, executor
        first = FIRST_LANGUAGE if options.lang == "auto" else options.lang
        names = [] if own else bundled_names()
        self.models = [own] if own else [load_model(name) for name in names if name.split("-")[0] == first]
        self._others = [name for name in names if name.split("-")[0] != first and options.lang == "auto"]
        self._letters = options.alphabet or self.models[0].alphabet.letters
        self._branches: list[_Branch] = []
        self._family_costs: dict[Layer, float] = {}
        self.attempts: list[Attempt] = []
        self.widened = False
        self._add(Layer(Source(text, self._letters), options, options.stack))

    @property
    def likeliest(self) -> Reading:
        """The first reading of the source that explains the input best."""
        return min(self._branches, key=self._source_shortfall).readings[0]

    def widen(self) -> None:
        """Add the unlikely readings and the other languages."""
        self.widened = True
        if self._branches[0].layer.options.method in EXACT:  # each attempt may take all the time
            return
        first, self.models = len(self.models), self.models + [load_model(name) for name in self._others]
        for branch in self._branches:
            unlikely = self._unlikely_readings(branch)
            self._plan(unlikely, self.models[:first])
            self._plan(branch.readings, self.models[first:])
        self._charge()

    def _unlikely_readings(self, branch: _Branch) -> list[Reading]:
        return branch.read_more() if self._budget.left > _READING_SECONDS * len(branch.source.text) else []

    def peel(self, attempt: Attempt, stage: Cipher) -> None:
        """Take a stage off an attempt's text, and add the attempts on what is left."""
        layer = attempt.reading.layer
        undone = undo(stage, layer.source)
        if len(layer.outer) + 1 < MOST_STAGES and all(one.source.text != undone.plaintext for one in self._branches):
            stack = None if layer.stack is None else layer.stack[:-1]
            source, cost = Source(undone.plaintext, self._letters), layer.cost + FAMILIES[stage.name].cost
            # The format and the word breaks that the user gave are those of the innermost cipher.
            self._add(Layer(source, layer.options, stack, (stage, *layer.outer), cost, layer.input or undone.source))

    def _add(self, layer: Layer) -> None:
        layer.options = options = table_as_cribs(layer)
        wrapped = len(layer.stack or ()) > 1
        refusals, added = [], []
        for source in layer.source.alternatives:
            batches = source.readings() if wrapped else source.readings(options.format, options.word_breaks)
            branch = _Branch(layer, source, batches)
            try:
                branch.read_more()
            except InputError as error:
                refusals.append(error)
                continue
            if self.widened:
                self._unlikely_readings(branch)
            added.append(branch)
        if not added and not layer.outer:
            raise refusals[0]
        self._branches += added
        self._plan([reading for branch in added for reading in branch.readings], self.models)
        self._charge()

    def _plan(self, readings: list[Reading], models: list[Model]) -> None:
        leads = [lead for model in models for reading in readings for lead in self._leads(reading, model)]
        for lead in leads:
            layer = lead.job.reading.layer
            if layer not in self._family_costs:
                fitting = [other for other in leads if other.log_odds > -math.inf] or leads
                self._family_costs[layer] = min(map(_family_cost, fitting))
            family_cost = _family_cost(lead) - self._family_costs[layer] - lead.log_odds
            self.attempts.append(Attempt(lead, OTHER_LANGUAGE if lead.job.rough else 0.0, family_cost))

    def _leads(self, reading: Reading, model: Model) -> Iterator[Lead]:
        layer, foreign = reading.layer, model.lang != self.models[0].lang
        families = layer.options.families if layer.stack is None else layer.stack[-1:]
        unit = "spaced" if "spaced" in model.units and reading.ciphertext.word_breaks else "letters"
        job = Job(
            reading, reading.ciphertext, model, unit, families, layer.options, self._budget, self._executor, foreign
        )
        attacks: list[Attack] = [make() for make in dict.fromkeys(map(attack_class, families))]
        if layer.options.key is not None or layer.stack == ():
            attacks = [GivenKey()]
        for attack in attacks:
            yield from attack.leads(job)

    def _charge(self) -> None:
        """Set each attempt's shortfall. A reading that is better noise than the likeliest gains nothing by it."""
        branches = {branch.source: (branch, self._source_shortfall(branch)) for branch in self._branches}
        for attempt in self.attempts:
            (branch, shared), format = branches[attempt.reading.source], attempt.reading.ciphertext.format
            own = 0.0
            if format != branch.readings[0].ciphertext.format:
                own = max(branch.noise_cost(format) - branch.noise_cost(), 0)
            if (shared + own, shared) != (attempt.shortfall, attempt.source_shortfall):
                attempt.set_shortfall(shared + own, shared)

    def _source_shortfall(self, branch: _Branch) -> float:
        if len(self._branches) == 1:
            return 0.0
        whole = any(other.source.division for other in self._branches)  # the differences are then too small to estimate
        return branch.noise_cost(whole=whole) - min(other.noise_cost(whole=whole) for other in self._branches)


def _family_cost(lead: Lead) -> float:
    return min((FAMILIES[name].cost for name in lead.families), default=0.0)
