"""The ciphers that the workbench offers to try."""

import textwrap
from functools import cache

import uncipher

_PROVERB = (
    '"A map is only a promise that somebody has been there before you," said the pilot, folding it away. '
    '"The river doesn\'t know about it."'
)
_LETTER = (
    "My dear friend, I write in haste because the courier leaves within the hour. The council met last night behind "
    "closed doors and has resolved to send the fleet south before the end of the month. The treasurer spoke against it "
    "for he knows better than anyone how little remains in the chest. If you have any influence with the ambassador I "
    "beg you to use it now, and to burn this letter as soon as you have read it."
)
_ORDERS = (
    "The supply train will cross the northern bridge at first light. Hold your position in the woods until the second "
    "wagon has passed, and then follow at a distance as far as the mill."
)
_FRENCH = (
    "Nous avons caché les papiers sous la troisième marche de l'escalier, derrière la cuisine. Personne ne doit le "
    "savoir avant le retour du capitaine."
)
_SIGNS = "ABCDEFGHJKLMNPQRSTUVWXYZ△▲□■○●◇◆+×ΦΩΣΛΨπ♠♣♥☆★"


@cache
def examples() -> list[dict[str, str]]:
    numbers = uncipher.encipher(_LETTER, "homophonic", symbols=len(_SIGNS), seed=1).ciphertext.split()
    signs = dict(zip(sorted(set(numbers)), _SIGNS, strict=False))
    texts = {
        "Newspaper cryptogram": uncipher.encipher(_PROVERB, "simple", seed=1).ciphertext,
        "Homophonic grid of signs": textwrap.fill("".join(map(signs.__getitem__, numbers)), 24),
        "Vigenère in groups of five": uncipher.encipher(_ORDERS, "vigenere", "lantern", word_breaks=False).ciphertext,
        "French cryptogram": uncipher.encipher(_FRENCH, "simple", seed=2).ciphertext,
        "Hard numbers that begin “the supply train”": uncipher.encipher(
            _ORDERS[:163], "homophonic", symbols=70, seed=1
        )[0],
    }
    return [{"name": name, "text": text} for name, text in texts.items()]
