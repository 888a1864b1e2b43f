"""Where in the picture the points are that 2D shapes are pinned to."""

import numpy as np

from tickwork.services.render.playback import Columns
from tickwork.services.render.spatial.sight import Sight, transforms


def pinned_shares(sight: Sight, ids: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Across and down the picture, from 0 to 1, for each point measured from an id, or from -1.

    It is NaN behind the camera, and for an entity that has no `Model`.
    """
    places = np.where(ids[:, None] < 0, points, np.nan)
    models = sight.columns("Model")
    if ids.max() >= 0 and len(models["id"]):
        moment = sight.moment
        now, before = _only(models, ids), _only(moment.before.get("Model", models), ids)
        if len(now["id"]):
            few = moment._replace(views={"Model": now}, before={"Model": before})
            rows = now["id"].searchsorted(ids).clip(max=len(now["id"]) - 1)
            found = now["id"][rows] == ids
            places[found] = transforms(few, "Model")[rows[found], :3] + points[found]
    clip = places @ sight.main.to_clip[:, :3].T + sight.main.to_clip[:, 3]
    centred = clip[:, :2] / np.where(clip[:, 3:] > 0, clip[:, 3:], np.nan)
    shares: np.ndarray = centred * (0.5, -0.5) + 0.5
    return shares


def _only(view: Columns, ids: np.ndarray) -> Columns:
    """In the order of their ids."""
    own = view["id"].view(np.int64)
    rows = np.flatnonzero(np.isin(own, ids))
    rows = rows[own[rows].argsort()]
    return {key: column[rows] for key, column in view.items()} | {"id": own[rows]}
