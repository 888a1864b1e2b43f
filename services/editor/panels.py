"""The editor's panels. Of those in one dock, the first is in front."""

from tickwork.services.editor.bench import Panel
from tickwork.services.editor.entity_list import EntityList
from tickwork.services.editor.inspector import Inspector, States
from tickwork.services.editor.timeline.panel import Timeline
from tickwork.services.editor.viewport.panel import Viewport
from tickwork.services.editor.viewport.prefabs import Prefabs


def standard_panels() -> list[Panel]:
    return [
        Viewport(),
        EntityList(),
        Inspector(),
        States(),
        Prefabs(),
        Timeline(),
    ]
