"""Tells the English names that are commands, such as "Upload file", from noun phrases."""

from collections.abc import Sequence

from kg2tax.scoring.language.english import English
from kg2tax.scoring.language.words import Phrase

# A verb before one of these only says which it is: a "Buy action" is an action.
_DOINGS = frozenset("action activity operation event request command permission".split())
# A wrong axiom costs more than a missing one, so a name counts as a command from this chance on.
_DOUBT = 0.25
# A word is a plain verb if this share of its uses is as one. About half of all verbs are.
_PLAIN_VERB, _PLAIN_AMONG_VERBS = 0.9, 0.5
# Even a list of commands has some noun phrases, such as "Power tool".
_MOST_COMMANDS = 0.75


def with_commands(phrases: Sequence[Phrase], english: English) -> list[Phrase]:
    """The phrases, with the verb as the head of each command.

    "Inspect" is a plain verb, but "clean" is read as one only among other commands. The plain verbs
    show the share c of this graph's first words that begin commands. A word with the share s of its
    uses as a verb then begins one with the chance c·s / (c·s + (1 - c)·(1 - s)).
    """
    first_words = [_possible_verb(phrase, english) for phrase in phrases]
    as_verb = {word: english.verb_shares.get(word, 0) for word in first_words if word}
    verbs = {word for word, share in as_verb.items() if share >= _PLAIN_VERB}
    commands = min(len(verbs) / _PLAIN_AMONG_VERBS / (len(as_verb) + 1), _MOST_COMMANDS)
    verbs |= {
        word
        for word, share in as_verb.items()
        if commands * share > _DOUBT * (commands * share + (1 - commands) * (1 - share))
    }
    return [
        phrase._replace(core=(word,), is_command=True) if word in verbs else phrase
        for phrase, word in zip(phrases, first_words, strict=True)
    ]


def _possible_verb(phrase: Phrase, english: English) -> str:
    """Its first word, unless the name is known to be a noun phrase, as "check valve" is."""
    core = phrase.core
    is_noun = len(core) < 2 or core[-1] in _DOINGS or english.lexicon.has(core[:2])
    return "" if is_noun else core[0]
