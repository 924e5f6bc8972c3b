"""A small, regular language, in which any departure from the rule is a planted error."""

from random import Random

import treebank_qa
from treebank_qa.corpus.layers import COLUMNS

_NOUNS = [
    "boat", "sailor", "gull", "farmer", "baker", "horse", "pilot", "cook", "goat", "clerk",
    "rope", "barrel", "wagon", "seal", "miller", "duck", "crab", "tailor", "kettle", "basket",
]  # fmt: skip
_VERBS = ["follow", "greet", "lift", "pull", "paint", "visit", "hear", "meet", "help", "bring"]
_ADJECTIVES = ["small", "red", "old", "quiet", "wet"]
_PLACES = ["quay", "beach", "bridge"]

_FINITE = "Mood=Ind|Number={}|Tense=Pres|VerbForm=Fin"
LEXICON = {
    "the": ("the", "DET", "DT", "PronType=Art"),
    "this": ("this", "DET", "DT", "Number=Sing|PronType=Dem"),
    "these": ("this", "DET", "DT", "Number=Plur|PronType=Dem"),
    "on": ("on", "ADP", "IN", "_"),
    "to": ("to", "PART", "TO", "_"),
    ".": (".", "PUNCT", ".", "_"),
    **{word: (word, "ADJ", "JJ", "Degree=Pos") for word in _ADJECTIVES},
    **{word: (word, "NOUN", "NN", "Number=Sing") for word in _NOUNS + _PLACES},
    **{f"{word}s": (word, "NOUN", "NNS", "Number=Plur") for word in _NOUNS},
    **{word: (word, "VERB", "VB", "VerbForm=Inf") for word in _VERBS},
    **{f"{word}s": (word, "VERB", "VBZ", _FINITE.format("Sing")) for word in [*_VERBS, "want"]},
}


def tree(words, sent_id=None):
    """From words like `boat/3/nsubj`, each followed by any cells of its own: `/upos=VERB`."""
    lines = [f"# sent_id = {sent_id}"] if sent_id else []
    for number, word in enumerate(words.split(), 1):
        form, head, deprel, *own = word.split("/")
        usual = (number, form, *LEXICON.get(form, (form, "X", "_", "_")), head, deprel)
        cells = dict(zip(COLUMNS, (*usual, f"{head}:{deprel}", "_"), strict=True))
        cells.update(cell.split("=", 1) for cell in own)
        lines.append("\t".join(map(str, cells.values())))
    return "\n".join(lines) + "\n\n"


def clause(random, subject=None, thing=None):
    """The words of a correct sentence. `subject` or `thing` replaces a phrase with one word."""
    words = []

    def phrase(given, head, relation, plural):
        if given:
            form, slash, own = given.partition("/")
            words.append(f"{form}/{head}/{relation}{slash}{own}")
            return
        adjectives = random.sample(_ADJECTIVES, random.random() < 0.4)
        noun = len(words) + len(adjectives) + 2
        words.append(f"{random.choice(['the', 'these' if plural else 'this'])}/{noun}/det")
        words.extend(f"{adjective}/{noun}/amod" for adjective in adjectives)
        words.append(f"{random.choice(_NOUNS)}{'s' * plural}/{head}/{relation}")

    phrase(subject, "ROOT", "nsubj", False)
    root = verb = len(words) + 1
    if random.random() < 0.25:
        verb += 2
        words += ["wants/0/root", f"to/{verb}/mark", f"{random.choice(_VERBS)}/{root}/xcomp"]
    else:
        words.append(f"{random.choice(_VERBS)}s/0/root")
    phrase(thing, verb, "obj", random.random() < 0.5)
    if random.random() < 0.4:
        place = len(words) + 3
        words += [f"on/{place}/case", f"the/{place}/det", f"{random.choice(_PLACES)}/{verb}/obl"]
    return " ".join([*words, f"./{root}/punct"]).replace("ROOT", str(root))


def correct(count, name="s", **given):
    """So many correct sentences; the same ones for the same name."""
    random = Random(name)
    return "".join(tree(clause(random, **given), f"{name}-{n}") for n in range(count))


def write(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.conllu").write_text(text, encoding="utf-8")
    return folder


def findings(folder, **files):
    return treebank_qa.findings(write(folder, **files))


def having(table, **cells):
    for column, value in cells.items():
        table = table[table[column].isin([value])]
    return table


def without(text, *columns):
    """With these columns blank throughout."""

    def blanked(line):
        cells = zip(COLUMNS, line.split("\t"), strict=True)
        return "\t".join("_" if name in columns else cell for name, cell in cells)

    return "\n".join(blanked(line) if line[:1].isdigit() else line for line in text.split("\n"))
