"""The three concatenation-style heads of a chapter on five folds, against a plain loop. Both run 20 epochs."""

import numpy as np
import torch
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.timing import report, timed
from minhwa_lib.models import Concatenation, ImageOnly, TextOnly
from minhwa_lib.models.validation import cross_validate

EPOCHS = 20


def plain_loop(features, truth, split, classes):
    x = torch.tensor(np.nan_to_num(StandardScaler().fit(features[split.train]).transform(features)))
    y = torch.tensor(truth)
    model = nn.Sequential(nn.Linear(x.shape[1], 256), nn.ReLU(), nn.Dropout(0.3), nn.Linear(256, classes))
    optimiser = torch.optim.AdamW(model.parameters(), 1e-3)
    loss = nn.CrossEntropyLoss(1 / torch.bincount(y[split.train], minlength=classes).clamp(min=1))
    best, kept = -1, None
    for _ in range(EPOCHS):
        model.train()
        for inputs, targets in DataLoader(TensorDataset(x[split.train], y[split.train]), 64, shuffle=True):
            optimiser.zero_grad()
            loss(model(inputs), targets).backward()
            optimiser.step()
        with torch.no_grad():
            score = f1_score(truth[split.validation], model.eval()(x[split.validation]).argmax(1), average="macro")
        if score >= best:
            best, kept = score, {name: value.clone() for name, value in model.state_dict().items()}
    model.load_state_dict(kept)
    with torch.no_grad():
        return model(x[split.test]).numpy()


def main(study):
    task = study.design.protocol()
    heads = [study.fits.inputs(model) for model in study.supported(ImageOnly(), TextOnly(), Concatenation())]

    def score(outputs):
        tests = [split.test for split in task.splits] * len(heads)
        return np.mean(
            [
                f1_score(task.truth[rows], each.argmax(1), average="macro")
                for rows, each in zip(tests, outputs, strict=True)
            ]
        )

    def ours():
        model = study.fits.placed(Concatenation(epochs=EPOCHS, patience=EPOCHS))
        fits = (cross_validate(model, [(each, task.truth)] * len(task.splits), task.splits) for each in heads)
        return [outputs["probabilities"] for folds in fits for _, outputs in folds]

    def theirs():
        return [
            plain_loop(np.hstack(list(each.values())), task.truth, split, len(task.classes))
            for each in heads
            for split in task.splits
        ]

    (fast, found), (slow, expected) = timed(ours, 2), timed(theirs, 2)
    report(
        f"{len(heads)} heads x {len(task.splits)} folds",
        fast,
        slow,
        f"macro-F1 {score(found):.3f} against {score(expected):.3f}",
    )
