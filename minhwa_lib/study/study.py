"""What a notebook holds: one corpus, its folds, and any model cross-validated on them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.corpus.masking import masker_for
from minhwa_lib.corpus.vocabulary import Vocabulary, build_vocabulary
from minhwa_lib.features.checkpoints import CLIP
from minhwa_lib.features.extraction import Features
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.store import Arrays
from minhwa_lib.features.views import Pixels
from minhwa_lib.models.blend import Blend
from minhwa_lib.models.fusion import Concatenation, CrossAttention, TextGate, mean_of_fields
from minhwa_lib.models.lora import Lora
from minhwa_lib.models.validation import Inputs, cross_validate, gather
from minhwa_lib.protocols.bootstrap import RESAMPLES
from minhwa_lib.protocols.duplicates import find_duplicates, merge_groups
from minhwa_lib.protocols.needs import missing
from minhwa_lib.protocols.outcomes import Move, Name, Outcome, Predictions
from minhwa_lib.protocols.splits import FOLDS, Protocol, Split, deal, dominant_source, make_protocol
from minhwa_lib.study.encoded import EncodedCorpus
from minhwa_lib.study.memo import FITTING, remember

RECIPES: dict[str, tuple[type, tuple[str, ...]]] = {
    "image": (Concatenation, ("image",)),
    "text": (Concatenation, ("text",)),
    "concat": (Concatenation, ("image", "text")),
    "cross_attention": (CrossAttention, ("image", "fields")),
    "best": (Blend, ("text",)),
    "best_without_captions": (Blend, ()),
    "text_gate": (TextGate, ("image", "text")),
}
PAPER_MODELS = ("image", "text", "concat", "cross_attention")
SCOPES = {
    "P1": "",
    "P2": " in the largest source",
    "P3": ", both in the largest source and in the rest",
    "LOSO": ", in sources of twenty works or more",
}

FoldData = Sequence[tuple[Inputs, np.ndarray]]


class Study(EncodedCorpus):
    """A collection with its cached features and fitted models. Without a manifest, the demo.

    Examples
    --------
    >>> study = Study("collection/manifest.yml")  # doctest: +SKIP
    >>> print(study.classify("concat").minus(study.classify("image")))  # doctest: +SKIP
    """

    def __init__(
        self,
        manifest: str | Path | None = None,
        *,
        seed: int = 0,
        device: str = "auto",
        precision: str = "auto",
        encoder: str = CLIP,
        resamples: int = RESAMPLES,
    ) -> None:
        super().__init__(load_corpus(manifest), Runtime.choose(device, precision), encoder)
        self.seed, self.resamples = seed, resamples
        self.target = self.corpus.target
        self.ids = self.corpus.paintings["id"].to_numpy()
        self.sources = self.corpus.paintings["source"].to_numpy()
        self.dominant_source = dominant_source(self.sources)
        self._protocols: dict[tuple[str, str], Protocol] = {}

    @cached_property
    def duplicates(self) -> pd.DataFrame:
        """Pairs of rows that show the same picture."""

        def compute() -> Arrays:
            return find_duplicates(self.likeness, lambda row: np.asarray(self.preview(row).convert("L")))

        return pd.DataFrame(remember(compute, self.likeness, self.previews, code=FITTING))

    @cached_property
    def groups(self) -> np.ndarray:
        """A number for each work, shared by its duplicates and by the rows of its declared group."""
        pairs = self.duplicates
        return merge_groups(pairs["first"].to_numpy(), pairs["second"].to_numpy(), self.corpus.paintings["group"])

    @cached_property
    def folds(self) -> np.ndarray:
        """One fold per painting, for every label, model and chapter."""
        if self.corpus.manifest.folds:
            return np.unique(self.corpus.paintings["fold"], return_inverse=True)[1]
        labels = [self.labels(label) for label in self.corpus.manifest.labels]
        return deal(self.groups, [*labels[:1], self.sources, *labels[1:]], FOLDS, self.seed)

    def labels(self, label: str = "") -> np.ndarray:
        """Each painting's class. The source can be predicted like any label."""
        label = label or self.target
        if label in self.corpus.labels:
            return self.corpus.labels[label].to_numpy()
        if label not in ("source", "artist"):
            raise InputError(f"{self.corpus.path}: no label {label!r}; {suggest(label, self.corpus.labels)}")
        return self.corpus.paintings[label].to_numpy()

    def protocol(self, name: str = "P1", label: str = "") -> Protocol:
        label = label or self.target
        if (name, label) not in self._protocols:
            section = self.corpus.manifest.labels.get(label)
            self._protocols[name, label] = make_protocol(
                name,
                self.labels(label),
                self.sources,
                self.groups,
                self.folds,
                self.seed,
                section.order if section else (),
            )
        return self._protocols[name, label]

    def obstacle(self, protocol: str, label: str = "") -> str | None:
        """Why a label cannot be tested under a protocol, or None if it can."""
        label = label or self.target
        if not label:
            return missing(self.corpus, "label")
        if (protocol != "P1" or label == "source") and not self.dominant_source:
            return "No work has a source: add `source: COLUMN` to the manifest, naming its museum, donor or scan batch."
        if self.protocol(protocol, label).testable:
            # A move is judged against the scores at home.
            return self.obstacle("P2", label) or self.obstacle("P1", label) if protocol == "P3" else None
        return f"{protocol} needs two classes of `{label}` with five distinct works each{SCOPES[protocol]}."

    @cached_property
    def listed_vocabularies(self) -> list[str]:
        """The inventories that enough works of two classes have filled in."""
        truth, tables = self.protocol().truth, self.corpus.inventory
        taught = [np.r_[split.train, split.validation] for split in self.protocol().splits]
        return [
            name
            for name in tables
            if all(len(set(truth[rows[tables[name].to_numpy()[rows] != ""]])) > 1 for rows in taught)
        ]

    def inventory(self, name: str) -> Vocabulary:
        section, manifest = self.corpus.manifest.inventory[name], self.corpus.manifest
        is_label = masker_for(self.corpus, self.target).is_name
        return build_vocabulary(name, self.corpus.inventory[name], section, manifest.separator, is_label)

    @property
    def models(self) -> list[str]:
        """The paper's classifiers that this corpus can feed, and ours."""
        return [*(PAPER_MODELS if self.languages else PAPER_MODELS[:1]), "best"]

    def inputs(self, model: str, label: str = "", protocol: str = "P1", fields: np.ndarray | None = None) -> Inputs:
        """What a named classifier reads. `fields` stands in for the caption embeddings, as in an ablation."""
        if model not in RECIPES:
            raise InputError(f"no model {model!r}; {suggest(model, RECIPES)}")
        wanted, found = RECIPES[model][1], {"image": self.image}
        if self.languages and {"text", "fields"} & set(wanted):
            fields = self.fields(label if label in self.corpus.labels else "") if fields is None else fields
            found |= {"fields": fields, "text": mean_of_fields(fields)}
        if RECIPES[model][0] is Blend:
            classes = self.protocol(protocol, label).classes
            prompts = {name: self.prompts(classes, name) for name in self.text_encoders}
            found = self.image_blocks() | {name: found[name] for name in wanted if name in found}
            found |= {"groups": self.groups, "prompts/image": prompts["en"], "prompts/canvas": prompts["ko"]}
            return found | (
                {"prompts/text": np.hstack([prompts[name] for name in self.languages])} if "text" in found else {}
            )
        if not set(wanted) <= set(found):
            raise InputError(f"{self.corpus.path}: the {model} model needs captions; add `captions: [COLUMN]`")
        return {name: found[name] for name in wanted}

    def classify(
        self,
        model: str,
        label: str = "",
        protocol: str = "P1",
        *,
        variant: str = "",
        fields: np.ndarray | None = None,
        **options: Any,
    ) -> Predictions:
        """Out-of-fold predictions of a named classifier, for the target unless another label is given."""
        inputs = self.inputs(model, label, protocol, fields)
        informed = ~np.isnan(inputs["text"]).all(1) if model == "text" else None
        name = Name(label or self.target, protocol, model, variant)
        return self.cross_validate(name, RECIPES[model][0], inputs, informed, **options)

    def move(self, model: str, label: str = "") -> Move:
        """How a classifier fares when it is taken from the dominant source to the others."""
        mixed, home, moved = (self.classify(model, label, protocol) for protocol in ("P1", "P2", "P3"))
        stayed = mixed.where(np.isin(mixed.rows, moved.rows)).among(moved.classes)
        return Move(moved, stayed, home.among(moved.classes).halfway_to_chance())

    def cross_validate(
        self,
        name: Name,
        kind: type,
        inputs: Inputs | Sequence[Inputs],
        informed: np.ndarray | None = None,
        **options: Any,
    ) -> Predictions:
        """Out-of-fold predictions of any kind of model, on the same inputs for all folds or on one set per fold."""
        task = self.protocol(name.protocol, name.label)
        if obstacle := self.obstacle(name.protocol, name.label):
            raise InputError(f"{self.corpus.path}: {obstacle}")
        data = [
            (each, task.truth) for each in (inputs if isinstance(inputs, Sequence) else [inputs] * len(task.splits))
        ]

        def compute() -> Arrays:
            fitted = self.fit(kind, data, task.splits, len(task.classes), **options)
            return gather(task.splits, [outputs for _, outputs in fitted])

        # Only the library's own code is covered by the cache key.
        given = kind.__qualname__, options, inputs, task.truth, task.splits, self.seed, self.runtime.device
        values = remember(compute, *given, code=FITTING) if kind.__module__.startswith("minhwa_lib.") else compute()
        return self.predictions(name, values, informed)

    def fit(
        self, kind: type, data: FoldData, splits: Sequence[Split], classes: int = 0, **options: Any
    ) -> list[tuple[Any, Arrays]]:
        """Each fold's fitted model, and its outputs on that fold's test rows."""
        device = self.runtime.device
        side_by_side = device == "cpu" and getattr(kind, "side_by_side", True)
        return cross_validate(lambda: kind(classes, self.seed, device, **options), data, splits, side_by_side)

    def fitted(self, kind: type, inputs: Inputs, **options: Any) -> list[Any]:
        """The P1 models of the target, fold by fold."""
        task = self.protocol()
        data = [(inputs, task.truth)] * len(task.splits)
        return [model for model, _ in self.fit(kind, data, task.splits, len(task.classes), **options)]

    def outcome(
        self, name: Name, values: Arrays, kind: type = Outcome, informed: np.ndarray | None = None, **more: Any
    ) -> Any:
        """Wrap results, which hold their `rows` and `folds`, for scoring. Rows other than paintings need `groups`."""
        values = dict(values)
        rows, folds = values.pop("rows"), values.pop("folds")
        known = np.ones(len(rows), bool) if informed is None else informed[rows]
        groups = more.pop("groups", self.groups)
        return kind(
            name=name,
            rows=rows,
            folds=folds,
            groups=groups[rows],
            informed=known,
            values=values,
            resamples=self.resamples,
            seed=self.seed,
            **more,
        )

    def predictions(self, name: Name, values: Arrays, informed: np.ndarray | None = None) -> Predictions:
        task = self.protocol(name.protocol, name.label)
        return self.outcome(
            name, values | {"truth": task.truth[values["rows"]]}, Predictions, informed, classes=task.classes
        )

    def adapt(self, label: str = "", epochs: int = 10) -> Predictions:
        """Out-of-fold predictions of CLIP itself, adapted with LoRA."""
        inputs = {"image": self.image, "pixels": Features(Pixels(self.clip), self.corpus.pictures, "pixels")}
        name = Name(label or self.target, "P1", "lora")
        return self.cross_validate(name, Lora, inputs, encoder=self.clip, epochs=epochs)

    def zero_shot(self, label: str = "") -> Predictions:
        """A choice among the class names, with no training."""
        task = self.protocol("P1", label)
        probabilities = self.zero_shot_probabilities(task.classes)
        outputs = [{"probabilities": probabilities[split.test]} for split in task.splits]
        return self.predictions(Name(label or self.target, "P1", "zero_shot"), gather(task.splits, outputs))
