"""The widget: it answers each of the browser's requests with a view and its pictures."""

import copy
from collections.abc import Hashable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, SupportsIndex

import anywidget
import traitlets

from gbaemu._base.errors import HistoryError
from gbaemu._base.extras import require
from gbaemu._base.integers import integer
from gbaemu._base.pictures import encode_picture, notebook_bundle
from gbaemu._graphics import Frame, PixelReport
from gbaemu._graphics.names import HEIGHT, WIDTH, listing
from gbaemu._tools.inspector import assets, view
from gbaemu._tools.inspector.panels import TABS, Picture
from gbaemu._tools.inspector.scene import Request, Scene
from gbaemu._tools.inspector.subject import Subject
from gbaemu._tools.inspector.timeline import timeline_panel

if TYPE_CHECKING:
    from gbaemu import FrameTimeline, History


class Inspector(anywidget.AnyWidget):
    """The controls that `Frame.inspect` returns. `frame`, `changes` and `report` follow them."""

    _esm = assets.script()
    _css = assets.style()

    _request = traitlets.Dict().tag(sync=True)
    _view = traitlets.Dict().tag(sync=True)
    _title = traitlets.Unicode().tag(sync=True)
    _still_class = traitlets.Unicode().tag(sync=True)
    # PNG files. Each is a trait of its own, so that it travels only when it changes.
    _original = traitlets.Bytes().tag(sync=True)
    _screen = traitlets.Bytes().tag(sync=True)
    _sheet = traitlets.Bytes().tag(sync=True)
    _detail = traitlets.Bytes().tag(sync=True)

    def __init__(
        self,
        frame: Frame,
        tab: str,
        pixel: tuple[SupportsIndex, SupportsIndex] = (WIDTH // 2, HEIGHT // 2),
        title: str = "",
        *,
        timeline: "FrameTimeline | None" = None,
        _history: "tuple[History, int] | None" = None,
    ) -> None:
        """`_history` has the history that `timeline` comes from, and its frame's number there."""
        tabs = [*TABS, *(["timeline"] if timeline else [])]
        if not isinstance(tab, str) or tab.lower() not in tabs:
            raise ValueError(f"there is no tab {tab!r}: the tabs are {listing(map(repr, tabs))}")
        if not isinstance(title, str):
            raise TypeError(f"title must be a str, not {type(title).__name__}")
        try:
            x, y = pixel
        except (TypeError, ValueError):
            raise TypeError(f"pixel must be (x, y), not {pixel!r}") from None
        history, number = _history or (None, None)
        x, y = integer(x, "x", 0, WIDTH - 1), integer(y, "y", 0, HEIGHT - 1)
        request = Request(tab.lower(), x, y, frame=number)

        super().__init__(_title=title)
        self._subject = Subject(frame)
        self._tabs, self._timeline, self._history, self._number = tabs, timeline, history, number
        self._picture_keys: dict[str, Hashable] = {}
        self._still_class = f"gbaemu-still-{self.model_id}"
        self._request = asdict(request)
        self._show(request)
        self.observe(self._answer, "_request")

    @property
    def frame(self) -> Frame:
        """The frame as the controls have changed it."""
        return self._scene.frame

    @property
    def changes(self) -> dict[str, Any]:
        """The keyword arguments of `Frame.recompose` that give `frame`."""
        return copy.deepcopy(self._scene.changes)

    @property
    def report(self) -> PixelReport:
        """The explanation of the selected pixel."""
        return self._scene.report

    def reset(self) -> None:
        """Put the controls back where the game had them."""
        self._request = {**self._request, "edits": {}, "wipe": 0}

    def _answer(self, change: object) -> None:
        try:
            self._show(Request(**self._request))
        except (ValueError, HistoryError) as error:
            # An exception here would only reach the browser's log, and leave the controls waiting.
            self._view = {**self._view, "serial": self._request["serial"], "error": str(error)}

    def _show(self, request: Request) -> None:
        if self._history and request.frame is not None and request.frame != self._number:
            self._timeline = self._history.timeline(request.frame)
            self._subject, self._number = Subject(self._timeline.frame), request.frame
        scene = Scene(self._subject, request)
        if self._timeline and request.tab == "timeline":
            panel = timeline_panel(self._timeline, request.beam)
        else:
            panel = TABS[request.tab](scene)
        frames = self._history.frames if self._history else None
        answer = view.describe(scene, panel.data)
        answer |= {"tabs": self._tabs, "history": [frames[0], frames[-1]] if frames else None}
        pictures = {
            "_original": Picture.of(self._subject.frame.rgb),
            "_screen": Picture.of(scene.screen),
            "_sheet": panel.sheet,
            "_detail": panel.detail,
        }
        with self.hold_sync():
            for trait, picture in pictures.items():
                if picture and picture.key != self._picture_keys.get(trait):
                    setattr(self, trait, encode_picture(picture.draw()))
                    self._picture_keys[trait] = picture.key
            self._scene, self._view = scene, answer

    def __repr__(self) -> str:
        return f"<Inspector of frame {self._subject.frame.frame_count}>"

    def _still(self) -> dict[str, str]:
        return notebook_bundle(self._scene.screen, repr(self))

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return self._still() | data, metadata

    def _ipython_display_(self) -> None:
        """Show the picture as an output of its own, which the live widget hides.

        Without a kernel, JupyterLab shows an error for a widget, and not its bundle's picture.
        """
        publish = require("IPython.display", "notebook").publish_display_data
        still = self._still()
        still["text/html"] = f'<div class="{self._still_class}">{still["text/html"]}</div>'
        publish(still)
        if self.comm is not None:  # it is not closed
            publish(*(super()._repr_mimebundle_() or ({}, {})))
