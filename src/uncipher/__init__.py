"""Read enciphered text without the key.

    >>> import uncipher
    >>> uncipher.solve("Gur xrl jnf haqre gur qbbezng nyy nybat.").plaintext
    'The key was under the doormat all along.'

The public names are imported on first use, so that the command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from uncipher.core.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from uncipher.ciphers.apply import apply as apply
    from uncipher.ciphers.encipher import Enciphered as Enciphered
    from uncipher.ciphers.encipher import encipher as encipher
    from uncipher.ciphers.key import Key as Key
    from uncipher.ciphers.key import load_key as load_key
    from uncipher.ciphers.score import Score as Score
    from uncipher.ciphers.score import score as score
    from uncipher.core.errors import InputError as InputError
    from uncipher.core.errors import KeptError as KeptError
    from uncipher.core.progress import Progress as Progress
    from uncipher.gan.api import train_gan as train_gan
    from uncipher.gan.model import GanModel as GanModel
    from uncipher.gan.model import load_gan as load_gan
    from uncipher.lm.build.train import train_model as train_model
    from uncipher.lm.io.arpa import export_arpa as export_arpa
    from uncipher.lm.io.arpa import import_arpa as import_arpa
    from uncipher.lm.model import Model as Model
    from uncipher.lm.model import list_models as list_models
    from uncipher.lm.model import load_model as load_model
    from uncipher.solver.api import solve as solve
    from uncipher.solver.batch import solve_many as solve_many
    from uncipher.solver.solution import Solution as Solution
    from uncipher.study.aligned import Aligned as Aligned
    from uncipher.study.aligned import align as align
    from uncipher.study.statistics import Analysis as Analysis
    from uncipher.study.statistics import analyze as analyze
    from uncipher.text.decode import read_text as read_text
    from uncipher.translate.api import learn_translator as learn_translator
    from uncipher.translate.file import load_translator as load_translator
    from uncipher.translate.quality import Quality as Quality
    from uncipher.translate.quality import score_translation as score_translation
    from uncipher.translate.translator import Translator as Translator
    from uncipher.web.server import serve as serve
    from uncipher.words.api import solve_words as solve_words
    from uncipher.words.solution import WordSolution as WordSolution

_NAMES = {
    "ciphers.apply": ("apply",),
    "ciphers.encipher": ("Enciphered", "encipher"),
    "ciphers.key": ("Key", "load_key"),
    "ciphers.score": ("Score", "score"),
    "core.errors": ("InputError", "KeptError"),
    "core.progress": ("Progress",),
    "gan.api": ("train_gan",),
    "gan.model": ("GanModel", "load_gan"),
    "lm.io.arpa": ("export_arpa", "import_arpa"),
    "lm.model": ("Model", "list_models", "load_model"),
    "lm.build.train": ("train_model",),
    "solver.api": ("solve",),
    "solver.batch": ("solve_many",),
    "solver.solution": ("Solution",),
    "study.aligned": ("Aligned", "align"),
    "study.statistics": ("Analysis", "analyze"),
    "text.decode": ("read_text",),
    "translate.api": ("learn_translator",),
    "translate.file": ("load_translator",),
    "translate.quality": ("Quality", "score_translation"),
    "translate.translator": ("Translator",),
    "web.server": ("serve",),
    "words.api": ("solve_words",),
    "words.solution": ("WordSolution",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'uncipher' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"uncipher.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
