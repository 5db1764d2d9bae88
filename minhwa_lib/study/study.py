"""What a notebook holds: one collection, and any model cross-validated on its folds."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.features.choice import Encoders, PatchEncoderChoice
from minhwa_lib.features.clip import CLIP
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.siglip import SIGLIP
from minhwa_lib.features.store import cached
from minhwa_lib.models.base import Inputs, Model, OwnClass
from minhwa_lib.models.blend import Blend
from minhwa_lib.models.fusion import Concatenation, CrossAttention, ImageOnly, TextOnly
from minhwa_lib.models.named import as_model
from minhwa_lib.protocols import needs
from minhwa_lib.protocols.bags import bag_vocabularies
from minhwa_lib.protocols.bootstrap import RESAMPLES
from minhwa_lib.protocols.design import Design
from minhwa_lib.protocols.duplicates import find_duplicates
from minhwa_lib.protocols.outcomes import Move, Name, Predictions
from minhwa_lib.study.captions import Captions
from minhwa_lib.study.features import PictureFeatures
from minhwa_lib.study.fits import Fits, needs_of
from minhwa_lib.study.grounding import Grounding
from minhwa_lib.study.motifs import Motifs


class Study:
    """A collection with its features, folds and models. Making one reads the catalogue, and encodes nothing.

    Parameters
    ----------
    manifest
        The collection's manifest. Without one, the demo.
    seed
        Of the folds, the initial weights and the resamples.
    device, precision
        As in `minhwa build`.
    encoder
        An open_clip model.
    patch_encoder
        A SigLIP model on the Hugging Face hub, a subclass of `PatchEncoder`, or `FILE.py:CLASS`.
    resamples
        How many the bootstrap draws.
    public
        Whether to withhold the pictures and text of rows that are not `redistributable`.

    Attributes
    ----------
    features, captions
        The pictures and the masked captions, as the encoders read them.
    design
        The works, their folds and each protocol's splits.
    grounding
        The paper's object detectors and their evidence.
    motifs
        Our search for every motif in every work.

    Examples
    --------
    >>> study = Study(manifest)
    >>> gain = study.classify("concat").minus(study.classify("image"))
    >>> gain.low <= gain.value <= gain.high
    True
    """

    def __init__(
        self,
        manifest: str | Path | None = None,
        *,
        seed: int = 0,
        device: str = "auto",
        precision: str = "auto",
        encoder: str = CLIP,
        patch_encoder: PatchEncoderChoice = SIGLIP,
        resamples: int = RESAMPLES,
        public: bool = False,
    ) -> None:
        encoders = Encoders(Runtime.choose(device, precision), encoder, patch_encoder)
        self.features = PictureFeatures(load_corpus(manifest, public=public), encoders, public)
        self.target = self.features.listed.target
        self._seed, self._resamples, self._public = seed, resamples, public

    @property
    def corpus(self) -> Corpus:
        """The collection, less the pictures that cannot be read."""
        return self.features.corpus

    @cached_property
    def captions(self) -> Captions:
        return Captions(self.corpus, self.features.encoders)

    @cached_property
    def duplicates(self) -> pd.DataFrame:
        """Pairs of rows that show the same picture, less those that were told apart at the desk."""
        pairs = pd.DataFrame(cached(find_duplicates, self.features.likeness, self.features.previews))
        return self.corpus.decisions.without_distinct(pairs, self.corpus.paintings["id"])

    @cached_property
    def design(self) -> Design:
        return Design(self.corpus, self.duplicates[["first", "second"]].to_numpy(), self._seed, self._public)

    @cached_property
    def fits(self) -> Fits:
        return Fits(self.design, self.features, self.captions, self._resamples)

    @cached_property
    def grounding(self) -> Grounding:
        self.require("objects")
        return Grounding(self.fits, bag_vocabularies(self.design)[0])

    @cached_property
    def motifs(self) -> Motifs:
        return Motifs(self.fits)

    @property
    def deployed(self) -> Model:
        """The model that the paper deploys, or its image model where there are no captions."""
        return self.supported(CrossAttention(), ImageOnly())[0]

    def lacks(self, *wanted: str, label: str = "") -> str:
        """What the collection lacks and how to supply it, or the empty string.

        Parameters
        ----------
        *wanted
            Protocols, or needs such as `captions`, `objects`, `crops` and `painters`.
        label
            The label to which the protocols apply. By default, the target.
        """
        return needs.lacks(self.design, wanted, label)

    def require(self, *wanted: str, label: str = "") -> None:
        """Raise `InputError` if the collection lacks something. A chapter shows the reason, and skips the cell.

        Parameters
        ----------
        *wanted, label
            As in `lacks`.
        """
        needs.require(self.design, wanted, label)

    def supported(self, *models: Model) -> list[Model]:
        """The models that this collection can feed.

        Parameters
        ----------
        *models
            By default, the paper's four classifiers and ours.
        """
        models = models or (ImageOnly(), TextOnly(), Concatenation(), CrossAttention(), Blend())
        return [model for model in models if not self.lacks(*needs_of(model))]

    def travelling(self, *labels: str) -> list[str]:
        """The labels that can be tested in other collections than the largest.

        Parameters
        ----------
        *labels
            Those to choose among.
        """
        return [label for label in labels if label and not self.lacks("P3", label=label)]

    def classify(
        self, model: Any, label: str = "", protocol: str = "P1", *, variant: str = "", fields: np.ndarray | None = None
    ) -> Predictions:
        """Out-of-fold predictions of a classifier.

        Parameters
        ----------
        model
            A `Model`, the name of one, or a scikit-learn classifier, which reads the image embedding.
        label
            By default, the target.
        protocol
            `P1`, `P2`, `P3` or `LOSO`.
        variant
            Tells this result from others of the same model in metrics.csv.
        fields
            Caption embeddings to use in place of the collection's, as in an ablation.
        """
        model = as_model(model)
        self.require(protocol, label=label)
        inputs = self.fits.inputs(model, label, protocol, fields)
        informed = ~np.isnan(inputs["text"]).all(1) if model.reads == ("text",) else None
        name = Name(label or self.target, protocol, model.name, variant)
        return self.fits.predictions(name, model, inputs, informed)

    def compare(self, model: Any, label: str = "", protocol: str = "P1") -> pd.DataFrame:
        """A classifier's macro-F1 on our folds, and its paired difference from each of ours, with 95% intervals.

        Parameters
        ----------
        model, label, protocol
            As in `classify`.

        Examples
        --------
        >>> from sklearn.neighbors import KNeighborsClassifier
        >>> list(study.compare(KNeighborsClassifier()).index)
        ['score', 'minus image', 'minus text', 'minus concat', 'minus cross_attention', 'minus best']
        """
        found = self.classify(model, label, protocol)
        estimates = {"score": found.score()}
        for ours in self.supported():
            estimates[f"minus {ours.name}"] = found.minus(self.classify(ours, label, protocol))
        return pd.DataFrame(map(asdict, estimates.values()), list(estimates))

    def move(self, model: Any, label: str = "") -> Move:
        """How a classifier fares when it is taken from the largest source to the others.

        Parameters
        ----------
        model, label
            As in `classify`.
        """
        moved, home, mixed = (self.classify(model, label, protocol) for protocol in ("P3", "P2", "P1"))
        stayed = mixed.on_the_works_of(moved).among(moved.classes)
        return Move(moved, stayed, home.among(moved.classes).halfway_to_chance())

    def cross_validate(
        self,
        name: str | Name,
        kind: Model | type,
        inputs: Inputs | Sequence[Inputs],
        informed: np.ndarray | None = None,
        **options: Any,
    ) -> Predictions:
        """Out-of-fold predictions of a model on arrays of your own.

        Parameters
        ----------
        name
            What to call the model, or the label, protocol, model and variant to file it under.
        kind
            A `Model`, or a class with `fit` and `predict` that is made as `kind(classes, seed, device, **options)`.
        inputs
            Named arrays with one row per painting, or one such set per fold.
        informed
            False for the paintings on which the model has nothing to read.
        **options
            Passed to the class.

        Examples
        --------
        >>> colours = {"saturation": study.features.of_preview("saturation")[:]}
        >>> study.cross_validate("saturation", Concatenation(), colours).name.model
        'saturation'
        """
        name = Name(self.target, "P1", name) if isinstance(name, str) else Name(*name)
        if isinstance(kind, type):
            kind = kind(**options) if issubclass(kind, Model) else OwnClass(kind=kind, options=options)
        return self.fits.predictions(name, kind, inputs, informed)
