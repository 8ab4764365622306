"""The words by which the name of a property, a class or a value tells what it is for.

Each list has the singular in lower case, in the languages that graphs are commonly written in.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from kg2tax.taxonomy.scoring.language.words import plain_words, singular


def words_in(name: str) -> tuple[str, ...]:
    return tuple(map(singular, plain_words(name)))


def _listed(words: str) -> frozenset[str]:
    return frozenset(words_in(words))


# These also end compounds, as in "Objekttyp" or "gebouwsoort".
_ENDINGS = _listed(
    "type typ typen tyyppi soort category categorie kategorie kategori class klasse gattung genre "
    "functie funktion klassifikation classificatie"
)
ROLES = _listed(
    "role rol rolle ruolo papel rola rooli роль function fonction funzione función função functie "
    "funktion funkcja rank rang rango occupation occupazione ocupación ocupação profession "
    "professione profesión profissão beroep beruf tätigkeit métier zawód yrke ammatti профессия"
)
_KINDS = (_ENDINGS | ROLES) | _listed(
    "kind subtype tipo tipi tipologia tipus tip tipul typology typologie typu sorte art slag laji "
    "rodzaj druh vrsta tür türü jenis loại тип вид τύπος είδος نوع סוג categoria kategoria "
    "kategorija kategória categorized categorised категория κατηγορία classe clase klass klasa "
    "luokka класс classified classification classificazione clasificación classificação "
    "klassifizierung genere género gatunek жанр nature natura form forme forma vorm rechtsform "
    "rechtsvorm species taxon genus breed instance istanza instancia objectnaam"
)
# Scripts that put no space between words, or that join endings to them.
_KINDS_WITHIN = re.compile(
    "类型|類型|种类|種類|分类|分類|类别|類別|種別|性质|유형|종류|분류|ประเภท"
)
# The values of these are kinds in some graphs, and topics, codes or mere groups in others.
_PERHAPS = _listed(
    "subject group groupe gruppe gruppo grupo groep family famille familie famiglia familia order "
    "ordre ordnung ordine orde orden kingdom règne regno phylum division variety denomination "
    "style model code position job"
)
# For a person, these name a role.
POSTS = _listed("position job poste cargo")
# With one of these, a name is about an attribute although it speaks of a type: "blood type".
_ATTRIBUTES = _listed(
    "date datum time year status statut size count number source author creator unit blood blut "
    "bloed sanguin sanguigno fuel carburant brandstof kraftstoff mime media file data payment "
    "price currency license licence access right risk tax income age weight colour color gender "
    "sex sexe sexo sesso geschlecht geslacht country pays land language langue taal sprache lingua "
    "postal post zip phone energy quality security cover proto stereo pheno geno taxon sort"
)
# The nodes by which a subject is classified, and those by which it holds a role.
CLASSIFYING = _listed("identification determination assignment classification statement")
HOLDING = _listed(
    "membership appointment employment affiliation mandate mandat mandato mitgliedschaft "
    "lidmaatschap adhésion appartenance incarico"
)
# On a node that classifies, these lead to the class.
OUTCOMES = _listed("assigned value")
PEOPLE = _listed(
    "person people human agent actor employee staff member personne persona persoon pessoa mensch "
    "mitarbeiter medewerker"
)
# Classes that say next to nothing of their members.
VAGUE = _listed("thing entity resource object item concept node individual feature")
# Classes whose members only describe another subject.
SMALL_PRINT = _listed(
    "identifier title appellation name label note linguistic statement dimension measurement value "
    "address"
)
GENDERS = _listed(
    "male female man woman masculine feminine homme femme masculin féminin männlich weiblich vrouw "
    "mannelijk vrouwelijk maschio femmina maschile femminile uomo donna hombre mujer masculino "
    "femenino feminino m f"
)
_NO_KINDS = _listed(
    "unknown other unspecified undefined unclassified uncategorized uncategorised unidentified "
    "undetermined unlocated unassigned misc miscellaneous various none null nan na inconnu "
    "inconnue autre indéterminé divers unbekannt sonstige sonstiges andere onbekend overig overige "
    "anders sconosciuto ignoto altro altri desconocido otro otra outro desconhecido другое прочее"
)
_NOT_GIVEN = re.compile(
    r"n a$|no (data|value|type|category)|(not|non|nicht|niet|no) (known|applicable|available|"
    r"specifi|stated|set|classif|identifi|d[ée]fini|renseign|pr[ée]cis|bekannt|bekend|rilevat)"
)


class Hint(NamedTuple):
    """What the name of a property suggests about its values."""

    word: str = ""  # the one that speaks of kinds
    is_sure: bool = False
    others: tuple[str, ...] = ()  # the other words

    def attribute(self, own: tuple[str, ...] = ()) -> str:
        """A word that makes it an attribute. The class's `own` words do not: a unit has a type."""
        return next((word for word in self.others if word in _ATTRIBUTES and word not in own), "")


@lru_cache(1 << 14)
def hint_of(name: str, language: str = "") -> Hint:
    """
    >>> hint_of("P2_has_type").is_sure, hint_of("Brandstofsoort").attribute()
    (True, 'brandstof')
    """
    if found := _KINDS_WITHIN.search(name):
        return Hint(found[0], True)
    words = words_in(name)
    if words[:2] in (("is", "a"), ("ist", "ein"), ("is", "een")) and len("".join(words)) < 8:
        return Hint(name, True)
    endings = sorted(_ENDINGS | ({"art"} if language == "de" else set()))
    for at, word in reversed(list(enumerate(words))):
        ending = word if word in _KINDS else next(filter(word.endswith, endings), "")
        if ending:
            start = word.removesuffix(ending)
            return Hint(ending, True, (*words[:at], *filter(None, [start]), *words[at + 1 :]))
    word = next(filter(_PERHAPS.__contains__, words), "")
    return Hint(word, False, tuple(other for other in words if other != word))


def is_nameless(name: str) -> bool:
    """Whether it is only a number or a code, such as P31, RO_0002162 or A.ADM2."""
    if name.isascii() and re.search(r"\d", name) and not re.search(r"[a-z]{3}|\s", name):
        return True
    return not re.search(r"[^\W\d_]", name) or (len(name) == 1 and name.isascii())


def is_no_kind(name: str) -> bool:
    """
    >>> [is_no_kind(name) for name in ("Unknown", "n/a", "not specified", "Other people")]
    [True, True, True, False]
    """
    words = [word for word in words_in(name) if word not in _KINDS] or words_in(name)
    is_filler = _NO_KINDS.issuperset(words) and not re.search(r"\d", name)
    return is_filler or bool(_NOT_GIVEN.match(" ".join(plain_words(name))))


def in_words(name: str) -> str:
    """A label as it is, or the last part of an IRI with spaces and without its number.

    >>> [in_words(name) for name in ("E22_Man-Made_Object", "hasPlaceType", "LCD", "A.ADM2")]
    ['Man-made object', 'has place type', 'LCD', 'A.ADM2']
    """
    if is_nameless(name) or " " in name or re.fullmatch(r"[a-z][A-Z]\w*", name):
        return " ".join(name.split())
    name = re.sub(r"^[A-Z]{1,3}\d+[a-z]?_(?=[^\W\d])", "", name)
    spaced = re.sub(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name).strip()
    return re.sub(r"(?<=[ -])[A-Z](?=[a-z])", lambda first: first[0].lower(), spaced)


def capitalised(name: str) -> str:
    return name if name[1:2].isupper() else name[:1].upper() + name[1:]
