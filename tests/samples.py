"""Texts written for these tests."""

import re

HARBOUR = (
    "When the ferry came in that evening there was nobody on the quay but an old man mending a net. He looked up as "
    "we carried our bags down the plank, and asked whether we had come about the lighthouse. We said that we had "
    "not, and he seemed pleased to hear it. The road to the village ran along the top of the cliff, past a ruined "
    "chapel and a field of thin sheep, and by the time we reached the first houses it was quite dark. At the inn a "
    "woman gave us bread and cheese and told us that the keeper had not been seen for three days, although the lamp "
    "was still lit every night. Nobody had gone out to look, because the weather had been bad and the only boat "
    "belonged to a man who was away on the mainland. My brother wanted to leave in the morning, but I had already "
    "made up my mind to stay until we knew what had happened."
)
LETTER = (
    "I have received your letter of the tenth and will answer it as fully as I can. The money has been paid into "
    "the bank under the name that we agreed upon, and the papers are with my sister, who knows nothing of what they "
    "contain. You must not come to the house again, for it is watched from the other side of the street both day "
    "and night. If you need to reach me, leave a message with the bookseller near the bridge and say that it is "
    "about the history of the northern wars. There is much talk here that the government will fall before the "
    "spring, and that the general has already chosen the men who are to follow him. I think that this is nothing "
    "more than the usual noise, though I should be glad to have your thoughts on the matter. Those who were our "
    "friends in the summer have become very careful, and there is hardly one of them that I would trust with the "
    "whole truth. Burn this when you have read it, together with the others, and believe me always your friend."
)
SENTENCE = "The old clerk kept the letters in a drawer, and nobody ever asked him what they were about."

FOREIGN = {
    "cs": "Když jsme večer přijeli do města, nikdo na nás na nádraží nečekal a museli jsme jít pěšky přes celý les "
    "až k domu, kde bydlel náš starý přítel se svou ženou a dětmi.",
    "de": "Als wir am Abend in die Stadt kamen, wartete niemand am Bahnhof, und wir mussten zu Fuß durch den ganzen "
    "Wald gehen, bis wir müde vor der Tür unseres alten Freundes standen.",
    "es": "Cuando llegamos a la ciudad por la noche, nadie nos esperaba en la estación, y tuvimos que cruzar todo el "
    "bosque a pie hasta la casa donde vivía nuestro viejo amigo con su mujer.",
    "fr": "Quand nous sommes arrivés en ville le soir, personne ne nous attendait à la gare, et nous avons dû "
    "traverser toute la forêt à pied jusqu'à la maison de notre vieil ami.",
    "hu": "Amikor este megérkeztünk a városba, senki sem várt minket az állomáson, és gyalog kellett átmennünk az "
    "egész erdőn addig a házig, ahol a régi barátunk lakott a feleségével.",
    "it": "Quando la sera arrivammo in città, nessuno ci aspettava alla stazione, e dovemmo attraversare tutto il "
    "bosco a piedi fino alla casa dove viveva il nostro vecchio amico con la moglie.",
    "la": "Cum vesperi in urbem venissemus, nemo nos ad portam exspectabat, et per totam silvam pedibus ire debuimus "
    "usque ad domum ubi amicus noster cum uxore et liberis habitabat.",
    "nl": "Toen wij die avond in de stad aankwamen, wachtte er niemand op het station, en wij moesten te voet door "
    "het hele bos naar het huis waar onze oude vriend met zijn vrouw woonde.",
    "pl": "Kiedy wieczorem przyjechaliśmy do miasta, nikt na nas nie czekał na stacji i musieliśmy iść pieszo przez "
    "cały las aż do domu, w którym mieszkał nasz stary przyjaciel z żoną.",
    "pt": "Quando chegámos à cidade de noite, ninguém nos esperava na estação, e tivemos de atravessar toda a "
    "floresta a pé até à casa onde vivia o nosso velho amigo com a sua mulher.",
    "ru": "Когда мы вечером приехали в город, никто не ждал нас на станции, и нам пришлось идти пешком через весь "
    "лес до самого дома, где жил наш старый друг со своей женой и детьми.",
    "sv": "När vi kom till staden på kvällen väntade ingen på oss vid stationen, och vi måste gå till fots genom "
    "hela skogen ända till huset där vår gamle vän bodde med sin hustru.",
}


def bare(text):
    return "".join(filter(str.isalpha, text.lower()))


def spaced(text):
    return " ".join(re.findall(r"[^\W\d_]+", text.lower().replace("'", "")))


def wrong(output, truth):
    """How many letters differ. The lengths must agree."""
    return sum(a != b for a, b in zip(bare(output), bare(truth), strict=True))


def substitute(text, symbols, letters="abcdefghijklmnopqrstuvwxyz"):
    """An encipherer that shares nothing with the library's."""
    table = dict(zip(letters, symbols, strict=True))
    table |= {letter.upper(): symbol.upper() for letter, symbol in table.items() if letter.upper() != letter}
    return "".join(table.get(character, character) for character in text)


MIXED = "qmjztgfkpwlsboxncryevhiadu"
