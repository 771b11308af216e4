"""Recognise a student across the term, under the names that folders, platforms and rosters use."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

# The kinds of key, in the order in which they are looked up.
_KINDS = ("canvas", "email", "folder", "id", "moodle", "unsure")


@dataclass(frozen=True)
class Identity:
    label: str  # the student's id in the gradebook, if they are new to it
    name: str  # empty under anonymous marking
    keys: tuple[str, ...]  # each is "kind:value"
    is_listed: bool = field(default=False, compare=False)  # its name is as a roster spells it

    @classmethod
    def of_folder(cls, folder: str) -> "Identity":
        plain = unicodedata.normalize("NFC", folder)
        return cls(folder, folder, (f"folder:{plain}", f"id:{plain.casefold()}"))

    @property
    def spellings(self) -> set[str]:
        """Its name's letters, with either end first: Jane Doe, "Doe, Jane" and doejane all meet."""
        parts = [] if self.values("unsure") else words(self.name)
        return {"".join(parts[i:] + parts[:i]) for i in range(len(parts))}

    @property
    def is_stand_in(self) -> bool:
        """Whether nothing yet says who this really is, as under anonymous marking."""
        return all(key.startswith(("moodle:", "canvas:anon_", "unsure:")) for key in self.keys)

    def values(self, kind: str) -> set[str]:
        return {key.partition(":")[2] for key in self.keys if key.startswith(f"{kind}:")}

    @property
    def ids(self) -> set[str]:
        """Its logins, numbers and emails. A folder that is named after the student is none."""
        return {value for value in self.values("id") if letters(value) not in self.spellings}

    def merged(self, other: "Identity") -> "Identity":
        name = other.name if other.name and (other.is_listed or not self.name) else self.name
        keys = tuple(dict.fromkeys(self.keys + other.keys))
        return Identity(self.label, name, keys, self.is_listed or other.is_listed)

    def contradicts(self, other: "Identity") -> bool:
        """Whether their ids show these to be two people."""
        for kind in ("canvas", "email"):
            if (mine := self.values(kind)) and (theirs := other.values(kind)):
                return not mine & theirs
        pairs = ((self.values("folder"), other.values("folder")), (self.ids, other.ids))
        return any(mine and theirs and not mine & theirs for mine, theirs in pairs)


class People:
    """Known people, by label. A label, once given, never changes."""

    def __init__(self, known: Iterable[Identity] = ()) -> None:
        self.by_label: dict[str, Identity] = {}
        self._index: dict[str, set[str]] = defaultdict(set)
        for who in known:
            self._store(who)

    def find(self, who: Identity, *, not_by_name: Collection[str] = ()) -> Identity | None:
        """By a key, or else by name if only one person can be meant, and not one of these."""
        for key in sorted(who.keys, key=lambda key: _KINDS.index(key.partition(":")[0])):
            found = self._agreeing(who, [key])
            if len(found) == 1:
                return found[0]
        found = [other for other in self.called(who) if other.label not in not_by_name]
        return found[0] if len(found) == 1 else None

    def called(self, who: Identity) -> list[Identity]:
        """Those with this name, whom nothing shows to be someone else."""
        return self._agreeing(who, who.spellings)

    def add(self, who: Identity, *, not_by_name: Collection[str] = ()) -> str:
        """Returns the label of this person, who may be known already."""
        known = self.find(who, not_by_name=not_by_name)
        known = known or Identity(self._free_label(who), who.name, who.keys)
        self._store(known.merged(who))
        return known.label

    def _agreeing(self, who: Identity, clues: Iterable[str]) -> list[Identity]:
        labels = {label for clue in clues for label in self._index.get(clue, ())}
        found = (self.by_label[label] for label in sorted(labels))
        return [other for other in found if not other.contradicts(who)]

    def _store(self, who: Identity) -> None:
        self.by_label[who.label] = who
        for clue in (*who.keys, *who.spellings, f"label:{who.label.casefold()}"):
            self._index[clue].add(who.label)

    def _free_label(self, who: Identity) -> str:
        """It names a folder, and nbgrader keeps 128 characters of it."""
        label = who.label[:100]
        if not who.keys[0].startswith("folder:"):
            label = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", label).strip(". ") or "student"
        if f"label:{label.casefold()}" not in self._index:
            return label
        return f"{label} ({hashlib.sha256(repr(who.keys).encode()).hexdigest()[:6]})"


def have_namesakes(batch: Iterable[Identity]) -> set[Identity]:
    groups: dict[str, set[Identity]] = defaultdict(set)
    for who in batch:
        for spelling in who.spellings:
            groups[spelling].add(who)
    return {who for group in groups.values() if len(group) > 1 for who in group}


def words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name).casefold()
    return re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c)))


def letters(name: str) -> str:
    return "".join(words(name))
