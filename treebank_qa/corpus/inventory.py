"""The labels that the guidelines of UD v2 document apart from any one language."""

from treebank_qa.corpus.layers import UNIVERSAL_RELATIONS as _COMMON_RELATIONS
from treebank_qa.corpus.layers import UNIVERSAL_TAGS

TAGS = frozenset(UNIVERSAL_TAGS)
RELATIONS = frozenset(_COMMON_RELATIONS).union(
    ["clf", "dislocated", "goeswith", "list", "orphan", "punct", "reparandum", "root", "vocative"]
)
SUBTYPES = frozenset(
    [
        "agent",
        "arg",
        "cleft",
        "emph",
        "foreign",
        "gov",
        "impers",
        "lmod",
        "lvc",
        "name",
        "neg",
        "nn",
        "numgov",
        "nummod",
        "outer",
        "pass",
        "poss",
        "preconj",
        "predet",
        "prt",
        "pv",
        "redup",
        "relcl",
        "svc",
        "tmod",
        "unmarked",
    ]
)
MISC_NAMES = frozenset(
    [
        "CorrectForm",
        "CorrectSpaceAfter",
        "Entity",
        "Gloss",
        "LGloss",
        "LId",
        "LTranslit",
        "Lang",
        "MGloss",
        "MSeg",
        "OrigLang",
        "Ref",
        "Root",
        "SpaceAfter",
        "SpacesAfter",
        "SpacesBefore",
        "Stem",
        "Translit",
        "Vform",
    ]
)

_FEATURES = {
    "Abbr": "Yes",
    "AdpType": "Circ Post Prep Voc",
    "AdvType": "Adadj Cau Deg Ex Loc Man Mod Sta Tim",
    "Animacy": "Anim Hum Inan Nhum",
    "Aspect": "Hab Imp Iter Perf Prog Prosp",
    "Case": """Abe Abl Abs Acc Add Ade All Ben Cau Cmp Cns Com Dat Del Dis Ela Equ Erg Ess Gen Ill
        Ine Ins Lat Loc Nom Par Per Sbe Sbl Spl Sub Sup Tem Ter Tra Voc""",
    "Clusivity": "Ex In",
    "Definite": "Com Cons Def Ind Spec",
    "Degree": "Abs Aug Cmp Dim Equ Pos Sup",
    "Deixis": "Abv Bel Even Med Nvis Prox Remt",
    "DeixisRef": "1 2",
    "Evident": "Fh Nfh",
    "ExtPos": "ADJ ADP ADV AUX CCONJ DET INTJ PRON PROPN SCONJ",
    "Foreign": "Yes",
    "Gender": "Com Fem Masc Neut",
    "Mood": "Adm Cnd Des Imp Ind Int Irr Jus Nec Opt Pot Prp Qot Sub",
    "NameType": "Com Geo Giv Nat Oth Pat Pro Prs Sur",
    "NounClass": "",
    "NounType": "",
    "NumForm": "Combi Digit Roman Word",
    "NumType": "Card Dist Frac Mult Ord Range Sets",
    "Number": "Coll Count Dual Grpa Grpl Inv Pauc Plur Ptan Sing Tri",
    "PartType": "Emp Inf Int Mod Neg Res Vbp",
    "Person": "0 1 2 3 4",
    "Polarity": "Neg Pos",
    "Polite": "Elev Form Humb Infm",
    "Poss": "Yes",
    "PronType": "Art Dem Emp Exc Ind Int Neg Prs Rcp Rel Tot",
    "Reflex": "Yes",
    "Tense": "Fut Imp Past Pqp Pres",
    "Typo": "Yes",
    "VerbForm": "Conv Fin Gdv Ger Inf Part Sup Vnoun",
    "VerbType": "Aux Cop Light Mod Quasi",
    "Voice": "Act Antip Bfoc Cau Dir Inv Lfoc Mid Pass Rcp",
}
FEATURES = {name: frozenset(values.split()) for name, values in _FEATURES.items()}
FEATURE_LAYERS = frozenset(["abs", "dat", "erg", "obj", "psed", "psor", "subj"])
"""As in `Number[psor]`."""
