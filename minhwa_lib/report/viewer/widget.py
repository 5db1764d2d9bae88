"""The viewer as a Jupyter widget. The kernel hands it the files that the book would load from disk."""

import json
from pathlib import Path
from typing import Any, Protocol

import anywidget
import traitlets

from minhwa_lib._util.errors import InputError
from minhwa_lib.report.viewer.bundle import book_markup, widget_module
from minhwa_lib.report.viewer.data import ViewerData
from minhwa_lib.report.viewer.views import Views, opened, to_fragment


class Desk(Protocol):
    """What searches and keeps decisions for an explorer, as `minhwa_lib.desk.Desk` does."""

    def call(self, action: str, arguments: dict[str, Any], payload: bytes | None = None) -> Any: ...


class _DeskData(ViewerData):
    """The files as a desk gives them, which it can even for a run without the explorer chapter."""

    def __init__(self, run: Path, desk: Desk) -> None:
        super().__init__(run)
        self._desk = desk

    def read(self, name: str) -> bytes:
        return self._desk.call("file", {"name": name})


class Explorer(anywidget.AnyWidget):
    """The evidence viewer of a run. It needs neither the collection nor the models.

    Its three attributes agree with one another at once, with or without a browser.

    Parameters
    ----------
    run : str or Path, default "."
        A folder that `minhwa build --out` wrote, with the explorer chapter.
    desk : Desk, optional
        The run's desk. With one, the explorer searches for any word or detail, and records decisions.
    painting : str, optional
        The id of the painting to open, in place of any that `fragment` names.
    fragment : str, optional
        The view to open with.
    **traits
        What any Jupyter widget takes, such as `layout`.

    Attributes
    ----------
    painting : str
        The id of the open painting. Set it to open another, under the same filters.
    fragment : str
        The whole view, spelt as the part of the book's address after `#`. Set it to restore that view.
    matches : list of str
        The ids that pass the filters and the search, in the gallery's order. Read-only.

    Raises
    ------
    InputError
        If the run has no explorer data, or on an id, key or value that its explorer does not offer.

    Examples
    --------
    >>> explorer = Explorer(run, painting="demo-0007")
    >>> explorer.fragment
    'id=demo-0007'
    >>> explorer.observe(lambda change: print(change.new), "painting")
    >>> explorer.fragment = "search=demo-0002&saliency=1"
    demo-0002
    >>> explorer.matches
    ['demo-0002']
    """

    _esm = widget_module()
    # Of the three attributes, only the fragment travels to and from the browser. The other two follow from it.
    fragment = traitlets.Unicode().tag(sync=True)
    _has_desk = traitlets.Bool().tag(sync=True)
    painting = traitlets.Unicode()
    matches: traitlets.List[str] = traitlets.List(traitlets.Unicode(), read_only=True)

    def __init__(
        self, run: str | Path = ".", desk: Desk | None = None, *, painting: str = "", fragment: str = "", **traits: Any
    ) -> None:
        run = Path(run).absolute()
        self._desk = desk
        self._folder = ViewerData(run) if desk is None else _DeskData(run, desk)
        self._views = Views(self._folder)
        view = self._views.read(fragment)
        if painting:
            view["id"] = self._views.value("id", painting)
        super().__init__(fragment=to_fragment(view), _has_desk=desk is not None, **traits)
        self.on_msg(self._answer)

    @traitlets.validate("fragment")
    def _complete_fragment(self, proposal: dict[str, Any]) -> str:
        return to_fragment(self._views.read(proposal["value"]))

    @traitlets.validate("painting")
    def _known_painting(self, proposal: dict[str, Any]) -> str:
        view = self._views.read(self.fragment) | {"id": proposal["value"]}
        return self._views.read(to_fragment(view))["id"]

    @traitlets.observe("fragment")
    def _follow_fragment(self, _: object) -> None:
        view = self._views.read(self.fragment)
        with self.hold_trait_notifications():  # so that an observer of one never sees the other stale
            self.set_trait("matches", self._views.matches(view))
            self.painting = view["id"]

    @traitlets.observe("painting")
    def _follow_painting(self, _: object) -> None:
        view = self._views.read(self.fragment)
        if view["id"] != self.painting:
            self.fragment = to_fragment(opened(view, self.painting))

    def _perform(self, action: str, arguments: dict[str, Any], payload: bytes | None) -> bytes:
        if action == "file":
            return self._folder.read(arguments["name"])
        if self._desk is None:
            raise InputError("this explorer has no desk")
        answer = self._desk.call(action, arguments, payload)
        return answer if isinstance(answer, bytes) else json.dumps(answer).encode()

    def _answer(self, _: object, request: dict[str, Any], buffers: list[memoryview]) -> None:
        ticket = {"ticket": request["ticket"]}
        try:
            answer = self._perform(request["action"], request["arguments"], bytes(buffers[0]) if buffers else None)
        except Exception as error:  # a kernel would only log it, and leave the viewer waiting
            self.send(ticket | {"error": str(error) or type(error).__name__})
        else:
            self.send(ticket, [answer])

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict, dict]:
        """JupyterLab shows the widget, and the book keeps the HTML."""
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | {"text/html": book_markup()}, metadata
