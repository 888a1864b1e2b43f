"""The 3D quality that an adapter can give. Where that is less than was asked, it says why."""

from collections.abc import Mapping

from msgspec.structs import replace

from tickwork.messages.errors import ContentError
from tickwork.messages.notices import Notices
from tickwork.messages.quality import PRESETS, Level, Preset, Quality, changed
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.viewport import Size

# By the kind of adapter. Any other gets "high".
_MODEST: dict[str, tuple[Preset, str]] = {
    "CPU": ("low", "draws in software"),
    "IntegratedGPU": ("medium", "is an integrated one"),
}
_NEEDED = {
    "indirect-first-instance": "instanced indirect draws",
    "depth-clip-control": "depth clamping",
}


class Fallback:
    def __init__(self, gpu: Gpu, notices: Notices) -> None:
        self._gpu, self._notices = gpu, notices
        self._asked: object = None
        self._quality = Quality()

    def fitted(self, level: Level, changes: Mapping[str, float | bool], size: Size) -> Quality:
        if (asked := (level, changes, size)) != self._asked:
            self._asked = asked
            self._quality = self._within_limits(changed(self._preset(level), changes), size)
        return self._quality

    def lighten(self, quality: Quality) -> None:
        """Give up some of what takes the most memory, until something else is asked for."""
        if quality.samples > 1:
            less, what = replace(quality, samples=1), "Anti-aliasing is off"
        elif quality.shadow_size > PRESETS["low"].shadow_size:
            less = replace(quality, shadow_size=quality.shadow_size // 2)
            what = f"The shadows' size is cut to {less.shadow_size}"
        elif quality.scale >= 0.5:
            less = replace(quality, scale=quality.scale / 2)
            what = f"The 3D scale is cut to {less.scale:.2f}"
        else:
            raise ContentError(
                f"render: {self._adapter} has too little memory for this world, even at the "
                "lowest quality. Close other programs, or use fewer and smaller textures."
            )
        self._quality = less
        self._notices.say(f"{what}, as {self._adapter} ran out of memory.")

    @property
    def _adapter(self) -> str:
        return f"the adapter, {self._gpu.adapter.info['device']},"

    def _preset(self, level: Level) -> Quality:
        for feature, what in _NEEDED.items():
            if feature not in self._gpu.device.features:
                raise ContentError(
                    f"render: {self._adapter} has no {what}, which 3D needs. Update its driver."
                )
        if level == "auto":
            level, cause = _MODEST.get(self._gpu.adapter.info["adapter_type"], ("high", ""))
            if cause:
                self._notices.say(f"3D quality is {level}, as {self._adapter} {cause}.")
        return PRESETS[level]

    def _within_limits(self, quality: Quality, size: Size) -> Quality:
        side_max = self._gpu.device.limits["max-texture-dimension-2d"]
        cause = f"as {self._adapter} has no texture over {side_max} pixels a side."
        if max(size) * quality.scale > side_max:
            quality = replace(quality, scale=side_max / max(size))
            self._notices.say(f"The 3D scale is cut to {quality.scale:.2f}, {cause}", "3D scale")
        # The cascades lie two by two in one texture.
        if quality.cascades and 2 * quality.shadow_size > side_max:
            quality = replace(quality, shadow_size=side_max // 2)
            self._notices.say(f"The shadows' size is cut to {quality.shadow_size}, {cause}")
        return quality
