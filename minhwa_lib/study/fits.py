"""Feeding a model, fitting it on a study's folds, and keeping its predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.features.extraction import Features
from minhwa_lib.features.fields import mean_of_fields
from minhwa_lib.features.prompts import embed_names
from minhwa_lib.features.store import Arrays, cached
from minhwa_lib.features.views import Pixels
from minhwa_lib.models.base import Inputs, Model
from minhwa_lib.models.blend import Blend
from minhwa_lib.models.validation import cross_validate, out_of_fold
from minhwa_lib.protocols.design import Design
from minhwa_lib.protocols.needs import lacks, require
from minhwa_lib.protocols.outcomes import Name, Outcome, Predictions
from minhwa_lib.study.captions import Captions
from minhwa_lib.study.features import PictureFeatures

AnyModel = TypeVar("AnyModel", bound=Model)
AnyOutcome = TypeVar("AnyOutcome", bound=Outcome)
CAPTION_INPUTS = {"text", "fields"}


def needs_of(model: Model) -> list[str]:
    """Our recipe does without captions where there are none."""
    return ["captions"] if CAPTION_INPUTS & set(model.reads) and not isinstance(model, Blend) else []


def remembered(function: Any, model: Model, *arguments: object) -> Arrays:
    """`function(model, *arguments)`, from the cache if the model allows it."""
    return cached(function, model, *arguments) if model.repeatable else function(model, *arguments)


@dataclass(frozen=True)
class Fits:
    design: Design
    features: PictureFeatures
    captions: Captions
    resamples: int

    def placed(self, model: AnyModel) -> AnyModel:
        """The model under this study's seed, on its device."""
        return model.changed(seed=self.design.seed + model.seed, device=self.features.encoders.runtime.device)

    def inputs(self, model: Model, label: str = "", protocol: str = "P1", fields: np.ndarray | None = None) -> Inputs:
        """What a model reads. `fields` stands in for the caption embeddings, as in an ablation."""
        require(self.design, needs_of(model))
        features, classes = self.features, self.design.protocol(protocol, label).classes
        readers: dict[str, Callable[[], Any]] = {
            "image": lambda: features.image,
            "canvas": lambda: features.canvas,
            "patches": lambda: features.patches,
            "fields": lambda: self.captions.fields(label) if fields is None else fields,
            "text": lambda: mean_of_fields(readers["fields"]()),
            "pixels": lambda: Features(Pixels(features.encoders.image), features.corpus.pictures, "pixels"),
            "name_matches": lambda: features.name_matches(classes),
        }
        for name in set(model.reads) - set(readers):
            raise InputError(f"the {model.name} model reads {name!r}, which is no feature; {suggest(name, readers)}")
        absent = CAPTION_INPUTS if lacks(self.design, ["captions"]) else set()
        inputs = {name: readers[name]() for name in model.reads if name not in absent}
        if isinstance(model, Blend):
            inputs |= {"groups": self.design.groups} | self._prompts(classes, with_text="text" in inputs)
        return inputs

    def _prompts(self, classes: list[str], with_text: bool) -> Arrays:
        """The class names in the space of each block that has words."""
        encoders = self.features.encoders
        prompts = {"prompts/image": embed_names(classes, encoders.image.text)}
        if encoders.patch.text:
            prompts["prompts/canvas"] = embed_names(classes, encoders.patch.text)
        if with_text:
            readers = map(encoders.reader_of, self.captions.written.languages)
            prompts["prompts/text"] = np.hstack([embed_names(classes, reader) for reader in readers])
        return prompts

    def predictions(
        self, name: Name, model: Model, inputs: Inputs | Sequence[Inputs], informed: np.ndarray | None = None
    ) -> Predictions:
        """Out-of-fold predictions, from the same inputs for all folds or from one set per fold."""
        require(self.design, [name.protocol], name.label)
        task = self.design.protocol(name.protocol, name.label)
        per_fold = inputs if isinstance(inputs, Sequence) else [inputs] * len(task.splits)
        data = [(each, task.truth) for each in per_fold]
        values = remembered(out_of_fold, self.placed(model), data, task.splits)
        values["truth"] = task.truth[values["rows"]]
        return self.outcome(Predictions, name, values, informed=informed, classes=task.classes)

    def fitted(self, model: AnyModel, inputs: Inputs) -> list[AnyModel]:
        """The P1 models of the target, fold by fold."""
        require(self.design, ["P1"])
        task = self.design.protocol()
        data = [(inputs, task.truth)] * len(task.splits)
        return [fitted for fitted, _ in cross_validate(self.placed(model), data, task.splits)]

    def outcome(
        self,
        kind: type[AnyOutcome],
        name: Name,
        values: Arrays,
        informed: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        **more: Any,
    ) -> AnyOutcome:
        """Wrap results, which hold their `rows` and `folds`, for scoring. Rows other than paintings need `groups`."""
        values = dict(values)
        rows, folds = values.pop("rows"), values.pop("folds")
        return kind(
            name=name,
            rows=rows,
            folds=folds,
            groups=(self.design.groups if groups is None else groups)[rows],
            informed=np.ones(len(rows), bool) if informed is None else informed[rows],
            values=values,
            resamples=self.resamples,
            seed=self.design.seed,
            **more,
        )
