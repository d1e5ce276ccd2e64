"""What a method is given, and what it must offer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from evenlens.errors import InputError
from evenlens.metrics.vectors import one_hot
from evenlens.repairs.affine import Affine
from evenlens.repairs.digest import RowDigest
from evenlens.repairs.fitted_pool import FittedPool
from evenlens.repairs.intent.decision import Intent
from evenlens.repairs.intent.fit import fit_intent, intent_texts
from evenlens.repairs.repair import Repair
from evenlens.repairs.transform import Ordering, Transform

Settings = dict[str, Any]
NAMING_PROMPTS = 3  # a group's first prompts name it alone, and the rest add a trait or an activity


@dataclass(frozen=True)
class FitAttribute:
    """One attribute's labels: each image's index in `groups`, or -1. `prompts` name each group in the same ways.

    `shares` are the groups' target shares of a page, where those are not their shares of these images.
    """

    name: str
    groups: tuple[str, ...]
    codes: np.ndarray
    prompts: tuple[tuple[str, ...], ...] = ()
    shares: np.ndarray | None = None

    @property
    def members(self) -> np.ndarray:
        return one_hot(self.codes, len(self.groups))

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.groups))


@dataclass(frozen=True, kw_only=True)
class FitData:
    """The images, labels and texts that a method is fitted on. Vectors are unit rows; `encode` gives texts' vectors.

    `people` and `things` are searches that are and are not about people, `varied` more for people in scenes, and `log`
    the user's own. `protected` is a label to preserve, and `terms` are the user's own words for each attribute's
    groups. Copies of an image share a number in `pictures`. `corrections` says, by query and attribute, whether to
    keep it. `whole` is the data that this was taken from.
    """

    images: np.ndarray
    attributes: tuple[FitAttribute, ...]
    words: np.ndarray
    good: np.ndarray
    encode: Callable[[Sequence[str]], np.ndarray]
    people: tuple[str, ...] = ()
    things: tuple[str, ...] = ()
    varied: tuple[str, ...] = ()
    log: tuple[str, ...] = ()
    protected: np.ndarray | None = None
    pictures: np.ndarray | None = None
    terms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    corrections: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    seed: int = 0
    whole: "FitData | None" = field(default=None, repr=False)

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        return {attribute.name: attribute.groups for attribute in self.attributes}

    @property
    def intent_texts(self) -> list[str]:
        return [*self.people, *self.things, *intent_texts(self.groups)]

    @cached_property
    def intent(self) -> Intent:
        """It rests on no image, so one fit serves every method and every validation trial."""
        if self.whole:
            return self.whole.intent
        return fit_intent(self.groups, self.encode, self.people, self.things, self.terms, self.corrections)

    @property
    def width(self) -> int:
        return int(self.images.shape[1])

    @property
    def members(self) -> np.ndarray:
        """A column for every group of every attribute."""
        return np.hstack([attribute.members for attribute in self.attributes])

    @property
    def labelled(self) -> np.ndarray:
        """Whether each image has a label for any attribute."""
        return np.any([attribute.codes >= 0 for attribute in self.attributes], axis=0)

    @property
    def prompts(self) -> list[str]:
        return [text for attribute in self.attributes for texts in attribute.prompts for text in texts]

    def prompt_vectors(self, attribute: FitAttribute) -> np.ndarray:
        """An array of shape (groups, prompts, width)."""
        return np.array([self.encode(texts) for texts in attribute.prompts])

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            whole=self,
            images=self.images[rows],
            attributes=tuple(replace(attribute, codes=attribute.codes[rows]) for attribute in self.attributes),
            protected=None if self.protected is None else self.protected[rows],
            pictures=None if self.pictures is None else self.pictures[rows],
        )


@dataclass(frozen=True)
class Transforms:
    """A fit's changes to images, texts and the results' order, or None. `found` holds values that the fit chose."""

    image: Transform | None = None
    text: Transform | None = None
    intent: Intent | None = None
    order: Ordering | None = None
    pool: FittedPool | None = None
    found: Settings = field(default_factory=dict)

    def repair(
        self,
        data: FitData,
        method: str,
        settings: Settings,
        *,
        model: str | None = None,
        revision: str | None = None,
        probe: bool = False,
    ) -> Repair:
        """The repair that applies these transforms. `probe` says that `data` is the text probe, not images."""
        return Repair(
            method=method,
            width=data.width,
            model=model,
            revision=revision,
            settings=settings | self.found,
            from_text_probe=probe and self.image is not None,
            image_transform=self.image,
            text_transform=self.text,
            ordering=self.order,
            intent=self.intent,
            pool=self.pool,
            fitted_rows=RowDigest.of(data.images),
            groups=data.groups,
        )


class Method(ABC):
    """One way to repair. An instance keeps the work that its settings share, so that trying several is cheap."""

    description: ClassVar[str] = ""  # what the repair does, to follow "which" in a report
    reads_queries: ClassVar[bool] = False  # true where `data.intent`, with the user's corrections, is used
    without_fairness: ClassVar[Settings] = {}  # settings that leave only its other steps, if it has any
    fewest_images: ClassVar[int] = 2  # for each group, in the fitting part
    needs_images: ClassVar[bool] = False  # true where the text probe can't stand in for them
    uses_unlabelled: ClassVar[bool] = False  # true where `data` may hold images with no label at all

    def __init__(self, data: FitData) -> None:
        self.data = data

    @abstractmethod
    def choices(self) -> dict[str, Sequence[Any]]:
        """The values that validation may try for each setting. The first is used where it can't run."""

    @abstractmethod
    def fit(self, settings: Settings) -> Transforms: ...

    def texts(self) -> list[Sequence[str]]:
        """What validation and the fit will encode, so that the model's time can be kept out of theirs."""
        return [self.data.people] if any(len(values) > 1 for values in self.choices().values()) else []

    def shares_of_width(self, *shares: float) -> list[int]:
        width = self.data.width
        return list(dict.fromkeys(min(max(round(share * width), 1), width - 1) for share in shares))

    def column_count(self, settings: Settings) -> int:
        if not 1 <= settings["dims"] < self.data.width:
            raise InputError(f"--dims must be from 1 to {self.data.width - 1} for this model, not {settings['dims']}.")
        return int(settings["dims"])

    def removing(self, columns: np.ndarray) -> Transforms:
        """The same columns removed from images and texts."""
        removal = Affine.filling(self.data.width, columns)
        return Transforms(removal, removal, found={"removed": len(columns)})
