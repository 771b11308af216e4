"""Whose each file is, and who gets its grade.

A hand-in and its marks belong to a *sender*. Mostly that is the student. It can also be a group,
or someone who is anonymous for now, and then each person's `Place` points to it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from course.grading.intake.reading import Reading
from course.grading.people import Identity, People, have_namesakes
from course.grading.platforms import canvas, moodle
from course.grading.platforms.base import Column, Match, Roster
from course.grading.records.facts import Handin, Place
from course.grading.records.ledger import Ledger

_UNSURE = "several students have this name, so nobody gets this grade: name the folder by an id"
_NAMESAKE = "another student has this name: give the worksheet as --roster"
_UNLISTED = "not on the roster, so not in the upload"


def identify(
    readings: list[Reading],
    asked: list[tuple[str, ...]],
    lessons: Sequence[str],
    roster: Roster | None,
    columns: Sequence[Column],
    ledger: Ledger,
) -> tuple[dict[Identity, str], dict[int, str]]:
    """Returns the label under which each sender's files are kept, and that of each roster row."""
    files: dict[Identity, list[Reading]] = defaultdict(list)
    wanted: dict[Identity, set[str]] = defaultdict(set)
    for reading, its_lessons in zip(readings, asked, strict=True):
        files[reading.arrival.sender].append(reading)
        wanted[reading.arrival.sender].update(its_lessons)
    register = _Register(ledger, lessons, roster, have_namesakes(files))
    matches = (
        roster.match(files, register.namesakes) if roster else {who: Match(who) for who in files}
    )

    owners, settled = {}, {}
    for who, match in matches.items():
        owners[who], settled[who] = register.settle(match, files[who])
    for row in roster.students if roster else []:
        register.enrol(row, columns)
    for who, match in settled.items():
        register.assign(owners[who], match, wanted[who])
    for label, person in register.people.by_label.items():
        ledger.people.put(label, person)
    return owners, register.labels


class _Register:
    def __init__(
        self,
        ledger: Ledger,
        lessons: Sequence[str],
        roster: Roster | None,
        namesakes: set[Identity],
    ) -> None:
        self.ledger, self.lessons, self.roster = ledger, lessons, roster
        self.listed = roster.students if roster else {}
        self.namesakes = namesakes
        self.people = People(ledger.people.values())
        self.labels: dict[int, str] = {}  # by row
        self._listed_namesakes = have_namesakes(self.listed.values())
        self._listed_twice = {s for who in self._listed_namesakes for s in who.spellings}
        self._by_digest = defaultdict(list)
        for handin in ledger.handins.values():
            self._by_digest[handin.digest].append(handin)

    def settle(self, match: Match, files: list[Reading]) -> tuple[str, Match]:
        """The label that keeps these files, and what is left of the match."""
        who, before = match.sender, self._earlier_owner(files)
        row = match.rows[0] if match.rows and not match.is_group else None
        if row is not None:
            person = who.merged(self.listed[row])
            if before and not before.is_stand_in and before.contradicts(person):
                remark = "the roster's student of this name has another id, and does not get this"
                return before.label, Match(who, remark=f"{remark} grade")
            self.labels[row] = label = self._add(person, self.listed[row] in self._listed_namesakes)
        elif before and not match.is_group:
            label = before.label
        elif self._is_ambiguous(who):
            label = self.people.add(Identity(who.label, who.name, (f"unsure:{files[0].digest}",)))
        else:
            label = self._add(who, who in self.namesakes)

        if before and before.is_stand_in:
            label = before.label  # its marks were given under that label
            if match.is_group and before.keys[0] != who.keys[0]:  # one member's copy of the files
                its_id = moodle.participant(before)
                own = (r for r in match.rows if moodle.participant(self.listed[r]) == its_id)
                match = replace(match, rows=tuple(own))
        elif row is not None or not match.rows:
            label = self._anonymous_self(label)
        return label, replace(match, remark=match.remark or self._remark(match, label))

    def enrol(self, row: int, columns: Sequence[Column]) -> None:
        who = self.listed[row]
        if row not in self.labels:
            self.labels[row] = self._add(who, who in self._listed_namesakes)
        label = self.labels[row]
        for column in columns:
            held = self.roster.held(row, column) if self.roster else ""
            for lesson in column.lessons:
                place = self.ledger.places.get((lesson, label), Place(label))
                is_excused, participant = held.upper() == canvas.EXCUSED, moodle.participant(who)
                self.ledger.places.put(
                    (lesson, label),
                    replace(place, is_listed=True, is_excused=is_excused, participant=participant),
                )

    def assign(self, owner: str, match: Match, lessons: set[str]) -> None:
        """Point the places of the sender, or of those whom it stands for, at its hand-ins."""
        places = self.ledger.places
        for lesson in sorted(lessons):
            for label in [self.labels[row] for row in match.rows] or [owner]:
                own = Place(owner, participant=moodle.participant(match.sender))
                place = places.get((lesson, label), own)
                # Another section's roster may have listed them.
                remark = "" if place.is_listed and match.remark == _UNLISTED else match.remark
                remark = remark if self.roster or remark or not place.is_listed else place.remark
                places.put((lesson, label), replace(place, sender=owner, remark=remark))

    def _add(self, who: Identity, has_namesake: bool) -> str:
        """A name does not join two who have different participant ids in one assignment."""
        others = {
            other.label
            for other in self.people.called(who)
            if has_namesake or self._participants(other.label) - {moodle.participant(who), ""}
            if has_namesake or moodle.participant(who)
        }
        return self.people.add(who, not_by_name=others)

    def _participants(self, label: str) -> set[str]:
        places = (self.ledger.places.get((lesson, label)) for lesson in self.lessons)
        return {place.participant for place in places if place}

    def _earlier_owner(self, files: list[Reading]) -> Identity | None:
        """Who was taken to have sent these very files, in an earlier run."""
        for reading in files:
            for handin in self._by_digest[reading.digest]:
                owner = self.people.by_label.get(handin.sender)
                is_for_these = set(handin.asked) & set(self.lessons)
                if owner and is_for_these and _is_from_the_same_hand(handin, owner, reading):
                    return owner
        return None

    def _anonymous_self(self, label: str) -> str:
        """Who this student was, in this assignment, before Moodle or Canvas revealed the names."""
        for lesson in self.lessons:
            sender = self.ledger.places.get((lesson, label), Place(label)).sender
            if sender != label and not self.ledger.name(sender):
                return sender
        return label

    def _is_ambiguous(self, who: Identity) -> bool:
        """Whether this is a folder that bears only a name, which several students have."""
        if not who.values("folder") or who in self.namesakes:
            return False
        bearers = self.people.called(Identity(who.label, who.name, ()))
        has_this_id = any(other.ids & who.values("id") for other in bearers)
        is_shared = len([other for other in bearers if other.ids]) > 1
        return not has_this_id and (is_shared or bool(who.spellings & self._listed_twice))

    def _remark(self, match: Match, label: str) -> str:
        who = match.sender
        if match.rows:
            return ""
        if self.people.by_label[label].values("unsure"):
            return _UNSURE
        if self.roster:
            return "" if who.is_stand_in and who.values("canvas") else _UNLISTED
        return _NAMESAKE if who in self.namesakes and who.values("moodle") else ""


def _is_from_the_same_hand(handin: Handin, owner: Identity, reading: Reading) -> bool:
    """The file has the same content. A name in its path may have been hidden or mended since."""
    old, new = handin.origin, reading.arrival.origin
    if old.platform != new.platform:
        return False
    if old.address and old.address == new.address or owner.values("unsure"):
        return True
    if not owner.is_stand_in:
        return False
    if new.platform == "canvas":
        return bool(new.stamp) and old.stamp == new.stamp
    return moodle.participant(owner) == moodle.participant(reading.arrival.sender)
