"""The viewer as a Jupyter widget. The kernel hands it the files that the book would load from disk."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from minhwa_lib._util.errors import InputError
from minhwa_lib.report.viewer.bundle import book_markup, widget_module
from minhwa_lib.report.viewer.data import ViewerData


class Explorer(anywidget.AnyWidget):
    """The evidence viewer of a run. It needs neither the collection nor the models.

    Attributes
    ----------
    painting
        The id of the open painting. Set it to open another.
    fragment
        The whole view, spelt as the part of the book's address after `#`. Set it to restore that view.
    matches
        The ids that pass the filters and the search, in the gallery's order.

    Examples
    --------
    >>> explorer = Explorer("_build/demo", painting="demo-0007")  # doctest: +SKIP
    >>> explorer.observe(lambda change: print(change.new), "painting")  # doctest: +SKIP
    """

    _esm = widget_module()
    painting = traitlets.Unicode().tag(sync=True)
    fragment = traitlets.Unicode().tag(sync=True)
    matches: traitlets.List[str] = traitlets.List(traitlets.Unicode(), read_only=True).tag(sync=True)

    def __init__(self, run: str | Path = ".", **traits: Any) -> None:
        self._folder = ViewerData(Path(run).absolute())
        self._ids = {card["id"] for card in self._folder.index()["cards"]}
        super().__init__(**traits)
        self.on_msg(self._answer)

    @traitlets.validate("painting")
    def _known(self, proposal: dict[str, Any]) -> str:
        if proposal["value"] and proposal["value"] not in self._ids:
            raise InputError(f"no painting {proposal['value']!r} in this run's explorer")
        return str(proposal["value"])

    def _answer(self, _: object, request: dict[str, Any], buffers: object) -> None:
        try:
            self.send(request, [self._folder.read(request["file"])])
        except (OSError, ValueError):
            self.send(request)

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict, dict]:
        """JupyterLab shows the widget, and the book keeps the HTML."""
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | {"text/html": book_markup()}, metadata
