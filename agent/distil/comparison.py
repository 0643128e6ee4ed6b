"""Without a model: does a statement repeat a fact, overrule it, or perhaps conflict with it?

Retiring a true fact is the worst outcome, so whatever is unclear is at most a conflict, and both facts stay.
"""

import re
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from statistics import mean

from ...indexer.terms import content_words
from ...wiki.text import sentences
from . import cues
from .frames import names_a_part, same_frame
from .labels import by_labels, labelled
from .statements import Statement, among, statement
from .values import split_values

_CAPITALISED = re.compile(r"(?<![\w'’])[A-Z][\w-]+(?: (?:(?:of|the|and|to|de) )?[A-Z][\w-]*)*")


class Comparison:
    """A newer statement against an older one. `similarity` is that of their vectors."""

    def __init__(self, new_text: str, old_text: str, similarity: float, people: frozenset[str] = frozenset()) -> None:
        self.texts = new_text, old_text
        self.new, self._old = new, old = statement(new_text, people), statement(old_text, people)
        self._similarity = similarity
        self._labels = by_labels(new_text, old_text)
        self._frame = None if self._labels == "apart" else same_frame(new_text, old_text)
        self.shared = {word for word in new.words if among(word, old.words)}
        self._overlap = min(1, len(self.shared) / max(1, min(len(set(new.words)), len(set(old.words)))))
        self._changed = {value.kind for value in new.values - old.values} & {value.kind for value in old.values}
        unheard = {name.kind for name in new.names if name.spelling not in old_text.lower()}
        given_up = {name.kind for name in (old.names if new.is_change else old.names - new.names)}
        self._renamed, self._reassigned = bool(unheard and given_up), "person" in unheard & given_up
        self.closeness = self._overlap + similarity + bool(self._frame)

    @property
    def overrules(self) -> bool:
        new, old, shared = self.new, self._old, len(self.shared)
        if self._labels == "unclear":
            return False
        if (self._frame == "one" and not new.is_aside) or self._relabels:
            return True
        if not (self._changed or self.new.substitutes):
            return False
        # "Staging deploys" may or may not be the "deploys" of the older fact.
        if not self._may_be_one_subject or self._qualifies(new, old):
            return False
        if not new.is_change:
            one_value = len(new.values - old.values) == len(old.values - new.values) == 1
            same_words = (set(new.words), new.is_negative, new.bounds) == (set(old.words), old.is_negative, old.bounds)
            # "Closed on 25 December" leaves "closed on 1 January" true, and a thing may have two owners.
            return one_value and same_words and bool(self._changed - {"date", "person"})
        if self._changed and not new.names_a_change:
            # "Now" also introduces a new rule about an old subject, so here one side must add no words.
            return self._overlap == 1
        if self._changed:
            return self._overlap > 0.5 or self._share_a_phrase or (self._similarity >= 0.5 and shared > 1)
        says_more = shared < len(set(new.words)) or new.is_negative != old.is_negative
        is_close = shared > 1 and (self._overlap == 1 or (self._overlap >= 0.5 and self._similarity >= 0.6))
        return self.new.substitutes and not old.values and says_more and is_close

    @property
    def may_conflict(self) -> bool:
        if self._frame and not self.new.is_aside:
            return True
        if not (self._changed or self.new.substitutes) or self._old.is_aside or not self._may_be_one_subject:
            return False
        if self._changed - {"date"}:
            is_near = len(self.shared) > 1 or self._overlap >= 0.5 or self._similarity >= 0.5
            return is_near or (self.new.is_change and self._similarity >= 0.3)
        return self.new.substitutes and not self._old.values and self._similarity >= 0.4

    @property
    def is_rival(self) -> bool:
        """Whether the two give different answers to one and the same question."""
        return self.overrules or bool(self._frame and not self.new.is_aside)

    @property
    def could_correct(self) -> bool:
        """Whether anything in the newer one could take the place of something in the older."""
        new, old = self.new, self._old
        if not self.shared or new.is_aside or (new.heading and old.heading and new.heading != old.heading):
            return False
        amounts = [any(value.kind != "person" for value in side.values) for side in (new, old)]
        is_replaced = self._renamed or (self.new.substitutes and old.names)
        return bool(self._changed or (is_replaced and amounts[0] == amounts[1])) and not self._named_apart

    @cached_property
    def is_about_another(self) -> bool:
        """Whether a label or a noun in the subject shows two things: servers A and B, a freezer and its alarm."""
        return self._labels == "apart" or self._is_about_a_part

    @property
    def is_parallel(self) -> bool:
        """Whether it reads as the same rule for something else, or for a special case. Then both may be true."""
        if self.new.is_special_case != self._old.is_special_case or self._labels == "unclear":
            return True
        is_exclusive = self._changed or self.new.names_a_change or cues.ONLY.search(self.texts[0])
        if all(map(cues.OPEN_LIST.search, self.texts)) and not is_exclusive:
            return True
        return not self.new.names_a_change and (self._frame == "perhaps many" or _swaps_a_word(*self._cores))

    @property
    def each_says_more(self) -> bool:
        """Whether each has subject words that the other lacks, so that they may be two sides of one thing."""
        ours, theirs = self._cores
        return not (
            all(among(word, self._old.words) for word in ours) or all(among(word, self.new.words) for word in theirs)
        )

    def features(self) -> list[float]:
        """What tells a correction from a fact about something else, for a classifier to weigh."""
        new, old = self.new, self._old
        ours, theirs = self._cores
        formerly, spelt = (old.values | old.names) - new.values - new.names, re.sub("[ ,]", "", self.texts[0].lower())
        new_core = [among(word, old.words) for word in ours] or [False]
        old_core = [among(word, new.words) for word in theirs] or [False]
        pairs = {*pairwise(new.words)} & {*pairwise(old.words)}
        new_apart, old_apart = _set_apart(new, ours, old), _set_apart(old, theirs, new)
        return [
            2 * self._similarity,
            min(len(self.shared), 4) / 2,
            mean(new_core),
            mean(old_core),
            max(mean(new_core), mean(old_core)),
            new_core[0],
            old_core[0],
            new_core[0] and old_core[0],
            min(len(pairs), 2),
            bool(new_apart),
            bool(old_apart),
            bool(new_apart & old_apart),
            _swaps_a_word(ours, theirs),
            self.each_says_more,
            bool({value.kind for value in new.values} - {value.kind for value in old.values}),
            bool(self._changed - {"date"}),
            self._renamed and not (new.values or old.values),
            self._reassigned,
            new.is_change,
            new.names_a_change,
            self.new.substitutes,
            any(value.spelling.split()[0] in spelt for value in formerly),
            old.is_aside,
            bool(self._changed) and len(new.values) == len(old.values) == 1,
            mean(new_core) * mean(old_core),
            min(mean(new_core), mean(old_core)) >= 0.5,
            self._opens_alike,
            self.is_parallel,
            new.is_negative != old.is_negative,
        ]

    @property
    def reminds(self) -> bool:
        """Whether the newer one is put as a reminder, and gives the same subject the same values."""
        new, old = self.new, self._old
        if not new.is_reminder or new.values != old.values or not self._may_be_one_subject:
            return False
        if new.values:
            return self._share_a_phrase
        point = self._cores[0]
        says_no_more = len(point) > 1 and all(among(word, old.words) for word in point) and not self._renamed
        return says_no_more and len(self.shared) > 2 and new.is_negative == old.is_negative

    @property
    def _may_be_one_subject(self) -> bool:
        """Staging deploys are not prod deploys, and room 2 is not room 1."""
        new, old = self.new, self._old
        if not self.shared or new.is_aside or (new.heading and old.heading and new.heading != old.heading):
            return False
        is_apart = self.is_about_another or self._named_apart
        return not (is_apart or (self._qualifies(new, old) and self._qualifies(old, new)))

    @cached_property
    def _cores(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Of each side, the clause that has most in common with the other side."""
        new, old = self.new, self._old
        return (
            max(new.cores, key=lambda core: sum(among(word, old.words) for word in core)),
            max(old.cores, key=lambda core: sum(among(word, new.words) for word in core)),
        )

    @cached_property
    def _named_apart(self) -> bool:
        """Whether each is about a number or a name that the other lacks."""
        ours, theirs = ({word for word in side.words if word.isdigit()} for side in (self.new, self._old))
        if ours and theirs and ours != theirs:
            return True
        new, old = _names_of_its_own(*self.texts), _names_of_its_own(*self.texts[::-1])
        if self._changed - {"person"}:
            return all(any(at for at in places) for places in (new, old))
        return len(new) > 1 and len(old) > 1  # one of them may be the answer that has changed

    @property
    def _is_about_a_part(self) -> bool:
        if self.new.names_a_change or not self._changed - {"person"}:
            return False
        new, old = self.texts
        parts = ((names_a_part(new, old), self.new, self._old), (names_a_part(old, new), self._old, self.new))
        return any(
            not among(word, other.words) and any(word in core for core in side.cores)
            for part, side, other in parts
            for word in content_words(part or "")
        )

    @property
    def _relabels(self) -> bool:
        """Whether it is the same sentence, told as a change, with another label for its answer."""
        if self._labels != "changed" or not self.new.is_change or self.new.is_aside:
            return False
        if self.new.names_a_change and not re.search(" to |로 ", self.texts[0]):  # "we replaced disk 2" is one more
            return False
        if any(cue.search(self.texts[0]) for cue in (cues.OPEN_LIST, cues.HOLDING)):
            return False
        new, old = (statement(labelled(text).rest) for text in self.texts)
        said = [(side.heading, set(side.words), side.values, side.is_negative) for side in (new, old)]
        return bool(new.words) and said[0] == said[1]

    @property
    def _opens_alike(self) -> bool:
        """A sentence tends to open on its subject."""
        ours, theirs = self.new.words[:2], self._old.words[:2]
        return bool(ours and theirs) and among(ours[0], theirs) and among(theirs[0], ours)

    @property
    def _share_a_phrase(self) -> bool:
        return bool(self.new.qualifiers & self._old.qualifiers)

    def _qualifies(self, side: Statement, other: Statement) -> bool:
        """Whether one side narrows the first shared word with a word that the other does not have."""
        subject = next(word for word in self.new.words if word in self.shared)
        return any(word == subject and not among(before, other.words) for before, word in side.qualifiers)


def _set_apart(side: Statement, core: tuple[str, ...], other: Statement) -> set[str]:
    """The shared words of its core that one side narrows with a word of its own, as "staging" does "deploys"."""
    first = next((word for word in core if among(word, other.words)), None)
    return {
        word for before, word in side.qualifiers if word == first and before in core and not among(before, other.words)
    }


def _swaps_a_word(new: tuple[str, ...], old: tuple[str, ...]) -> bool:
    """Whether each has words of its own just before shared ones, as "the email queue" and "the import queue" do."""
    steps = SequenceMatcher(None, new, old, autojunk=False).get_opcodes()
    return any(
        kind == "replace"
        and min(end - start, other_end - other_start) == 1
        and not any(among(word, old) for word in new[start:end])
        and not any(among(word, new) for word in old[other_start:other_end])
        for kind, start, end, other_start, other_end in steps[:-1]
    )


def _names_of_its_own(text: str, other: str) -> list[int]:
    """Where the first sentence has capitalised words that the other text lacks. At 0 they may be no name."""
    known = tuple(content_words(other))
    return [
        name.start()
        for name in _CAPITALISED.finditer(next(iter(sentences(text)), ""))
        if not all(among(word, known) for word in content_words(split_values(name[0])[1]))
    ]
