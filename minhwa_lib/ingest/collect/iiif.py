"""Manifests and collections of the IIIF Presentation API, versions 2 and 3. Each canvas is one row."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from minhwa_lib._util.keys import plain_hash
from minhwa_lib.ingest.collect.listing import Listing
from minhwa_lib.ingest.collect.web import FetchError, Web

Node = dict[str, Any]
SHORT_SIDE = 1024
_METADATA = {
    "artist": ("artist", "creator", "painter", "author", "작가"),
    "date": ("date", "created", "creation year", "시대"),
    "medium": ("medium", "materials", "technique"),
    "description": ("description",),
    "keywords": ("subject", "subjects", "keywords"),
    "accession_number": ("accession number", "object number", "identifier"),
}


def _all(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _id(node: Any) -> str:
    return str(node.get("id") or node.get("@id") or "") if isinstance(node, dict) else str(node)


def _type(node: Node) -> str:
    return str(node.get("type") or node.get("@type") or "").split(":")[-1]


def _text(value: Any) -> str:
    """A plain string, a version 2 list of translations or a version 3 language map; English if there is any."""
    if isinstance(value, list):
        english = [item for item in value if isinstance(item, dict) and item.get("@language") == "en"]
        return "; ".join(map(_text, english or value))
    if isinstance(value, dict):
        return _text(value.get("@value") or value.get("en") or next(iter(value.values()), ""))
    return str(value or "")


def _image(canvas: Node) -> Node | None:
    annotations = [*_all(canvas.get("images")), *(item for page in _all(canvas.get("items")) for item in page["items"])]
    for annotation in annotations:
        for body in _all(annotation.get("resource") or annotation.get("body")):
            # A choice of images lists its default first.
            body = next(iter(_all(body.get("default") or body.get("items") or body.get("source"))), body)
            if _type(body) in ("Image", ""):
                return body
    return None


def _image_urls(image: Node, canvas: Node) -> tuple[str, ...]:
    """A reduced copy from the image service, then the whole from there, then the file that the manifest names."""
    urls = []
    for service in _all(image.get("service"))[:1]:
        described = f"{service.get('@context')} {service.get('profile')} {_type(service)}"
        whole = "max" if "ImageService3" in described or "image/3" in described else "full"
        quality = "native" if "image/1" in described or "image-api" in described else "default"
        width, height = (int(image.get(side) or canvas.get(side) or 0) for side in ("width", "height"))
        reducible = min(width, height) > SHORT_SIDE and "level0" not in described
        sizes = [f"{width * SHORT_SIDE // min(width, height)},", whole] if reducible else [whole]
        urls += [f"{_id(service).rstrip('/')}/full/{size}/0/{quality}.jpg" for size in sizes]
    return tuple(dict.fromkeys([*urls, _id(image)]))


def _canvases(manifest: Node, url: str, *, in_collection: bool) -> Iterator[Listing]:
    sequence: Node = next(iter(_all(manifest.get("sequences"))), {})
    canvases = _all(sequence.get("canvases") or manifest.get("items"))
    hints = [hint for node in (manifest, sequence) for hint in _all(node.get("behavior") or node.get("viewingHint"))]
    one_work = len(canvases) > 1 and (in_collection or "paged" in hints or "continuous" in hints)
    prefix = f"iiif-{plain_hash(url)[:8]}"
    for position, canvas in enumerate(canvases, 1):
        if not (image := _image(canvas)):
            continue
        both = manifest | {key: value for key, value in canvas.items() if value}
        pairs = [*_all(manifest.get("metadata")), *_all(canvas.get("metadata"))]
        stated = {_text(pair.get("label")).strip().casefold(): _text(pair.get("value")) for pair in pairs}
        cells = {name: next((stated[key] for key in keys if key in stated), "") for name, keys in _METADATA.items()}
        provider = _text([each.get("label") for each in _all(manifest.get("provider"))])
        yield Listing(
            id=f"{prefix}-{plain_hash(_id(canvas) or position)[:8]}",
            image_urls=_image_urls(image, canvas),
            title=_text((manifest if one_work or len(canvases) == 1 else canvas).get("label")),
            artist=cells["artist"],
            date=cells["date"],
            medium=cells["medium"],
            description=_text(both.get("summary") or both.get("description")) or cells["description"],
            keywords=cells["keywords"],
            institution=provider or urlsplit(url).hostname,
            accession_number=cells["accession_number"],
            group=prefix if one_work else "",
            credit=_text((both.get("requiredStatement") or {}).get("value") or both.get("attribution")),
            rights=[_id(each) for each in _all(both.get("rights") or both.get("license"))],
            url=next(map(_id, _all(both.get("homepage") or both.get("related"))), url),
        )


def iiif(web: Web, url: str, failures: list[str]) -> Iterator[Listing]:
    """The works in a manifest, or in every manifest under a collection. One that fails does not stop the rest."""
    queue = [url]
    for address in queue:
        try:
            node = web.json(address)
            if not isinstance(node, dict) or _type(node) not in ("Manifest", "Collection"):
                raise FetchError(address, "not a IIIF manifest or collection; look for the page's IIIF link")
        except FetchError as error:
            failures.append(str(error))
            continue
        if _type(node) == "Manifest":
            yield from _canvases(node, address, in_collection=address != url)
        else:
            keys = ("items", "members", "manifests", "collections", "first", "next")
            members = dict.fromkeys(_id(member) for key in keys for member in _all(node.get(key)))
            queue += [member for member in members if member not in queue]
