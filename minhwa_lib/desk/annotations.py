"""Confirmed motifs in other programs' terms: COCO, W3C Web Annotations, and a IIIF manifest that holds the latter."""

import mimetypes
from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from minhwa_lib.corpus.decision_log import Decision
from minhwa_lib.corpus.finding import Finder
from minhwa_lib.corpus.vocabulary import normalise
from minhwa_lib.desk.collection import Collection

Json = dict[str, Any]
ANNOTATION_CONTEXT = "http://www.w3.org/ns/anno.jsonld"
IIIF_CONTEXT = "http://iiif.io/api/presentation/3/context.json"


def coco(collection: Collection, finder: Finder) -> Json:
    """The confirmed boxes. They are not exhaustive: a work may show a motif that has no box here."""
    register = collection.register
    sharing = Counter(picture.file for picture in register.pictures)
    images: dict[str, Json] = {}
    categories: dict[str, Json] = {}
    annotations = []
    for (work,), each in collection.decisions.sightings():
        if not each.box:
            continue
        (width, height), file = each.works[0].size, collection.file(work)
        name = finder.place(file) if sharing[file] == 1 else work  # panels share a file, which would not say whose
        image = {"id": len(images) + 1, "file_name": name, "width": width, "height": height, "catalogue_id": work}
        category = {"id": len(categories) + 1, "name": each.subject, "supercategory": "motif"}
        annotations.append(
            {
                "id": each.number,
                "image_id": images.setdefault(work, image)["id"],
                "category_id": categories.setdefault(normalise(each.subject), category)["id"],
                "bbox": list(map(round, each.box)),
                "area": round(each.box[2] * each.box[3]),
                "iscrowd": 0,
                "segmentation": [],
                "attributes": {"who": each.who, "when": each.when, "proposed_by_model": each.proposed},
            }
        )
    about = {"description": collection.corpus.manifest.title, "contributor": collection.corpus.manifest.credit}
    lists = {"images": list(images.values()), "categories": list(categories.values()), "annotations": annotations}
    return {"info": about, "licenses": [], **lists}


class WebAnnotations:
    """Confirmed motifs as tags, and corrected labels as classes, on one canvas for each work.

    Parameters
    ----------
    collection, finder
        The decisions, and where their scans lie.
    base
        The web address at which the collection's folder is served. Every id starts with it.
    """

    def __init__(self, collection: Collection, finder: Finder, base: str) -> None:
        self._collection, self._finder, self._base = collection, finder, base.rstrip("/")
        labels = [held for held in collection.decisions.of("label") if held.decision.choice != "reject"]
        self._by_work = defaultdict(list)
        for (work,), each in [*collection.decisions.sightings(), *labels]:
            self._by_work[work].append(self._annotation(work, each))

    def _canvas_id(self, work: str) -> str:
        return f"{self._base}/canvas/{quote(work, safe='')}"

    def _annotation(self, work: str, decision: Decision) -> Json:
        is_label = decision.kind == "label"
        text = f"{decision.subject}: {decision.text}" if is_label else decision.subject
        motivation = "classifying" if is_label else "tagging"
        region = "#xywh=" + ",".join(str(round(part)) for part in decision.box) if decision.box else ""
        annotation = {
            "id": f"{self._base}/annotation/{decision.number}",
            "type": "Annotation",
            # Viewers show comments by default, and some show nothing else.
            "motivation": ["commenting", motivation],
            "created": datetime.fromisoformat(decision.when).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "creator": {"type": "Person", "name": decision.who},
            "body": {"type": "TextualBody", "value": text, "format": "text/plain"},
            "target": self._canvas_id(work) + region,
        }
        return annotation | ({"generator": {"type": "Software", "name": "minhwa"}} if decision.proposed else {})

    def page(self) -> Json:
        items = [annotation for annotations in self._by_work.values() for annotation in annotations]
        return {
            "@context": ANNOTATION_CONTEXT,
            "id": f"{self._base}/annotations",
            "type": "AnnotationPage",
            "items": items,
        }

    def _canvas(self, work: str) -> Json:
        collection, canvas = self._collection, self._canvas_id(work)
        row, place = collection.row(work), self._finder.place(collection.file(work))
        size = dict(zip(("width", "height"), collection.register.work(row).size, strict=True))
        image = {
            "id": f"{self._base}/{quote(place)}",
            "type": "Image",
            "format": mimetypes.guess_type(place)[0],
            **size,
        }
        painting = {"id": f"{canvas}/image", "type": "Annotation", "motivation": "painting", "target": canvas}
        return {
            "id": canvas,
            "type": "Canvas",
            "label": {"none": [f"{work} {collection.names[row]}".strip()]},
            **size,
            "items": [{"id": f"{canvas}/images", "type": "AnnotationPage", "items": [painting | {"body": image}]}],
            "annotations": [{"id": f"{canvas}/annotations", "type": "AnnotationPage", "items": self._by_work[work]}],
        }

    def manifest(self) -> Json:
        return {
            "@context": IIIF_CONTEXT,
            "id": f"{self._base}/manifest",
            "type": "Manifest",
            "label": {"none": [self._collection.corpus.manifest.title]},
            "items": list(map(self._canvas, self._by_work)),
        }
