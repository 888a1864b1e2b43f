"""Small models and scatters for the forest's pictures."""

import io

import numpy as np
from PIL import Image
from spatial.gltf_kit import Gltf
from spatial.kit3d import Shoot

import tickwork as tw

Layer, Recipe, Variant = tw.scatter.Layer, tw.scatter.Recipe, tw.scatter.Variant
RED, GREEN, BLUE = np.eye(3).tolist()


def _panels(width, height, count):
    """Upright, crossing at the stem, and in strips so that they can bend."""
    points, uvs, indices = [], [], []
    for turn in np.arange(count) * np.pi / count:
        for row in range(4):
            indices += [len(points) + n for n in (0, 1, 2, 2, 1, 3)]
            for v, u in np.ndindex(2, 2):
                across, up = (u - 0.5) * width, (row + v) / 4
                points.append((across * np.cos(turn), up * height, across * np.sin(turn)))
                uvs.append((u, 1 - up))
    return points, uvs, indices


def tree(colors=(GREEN,), width=2, height=4, panels=4, has_gap=False, is_lit=False, **more):
    """A level for each colour. The gap is cut out from half to three quarters of its height."""
    file, png = Gltf(), io.BytesIO()
    texels = np.full((64, 64, 4), 255, np.uint8)
    texels[16:32, :, 3] = 0 if has_gap else 255
    Image.fromarray(texels).save(png, "png")
    texture = file.texture(png.getvalue())
    points, uvs, indices = _panels(width, height, panels)
    for level, color in enumerate(colors):
        finish = {"baseColorFactor": [*color, 1], "baseColorTexture": texture, "metallicFactor": 0}
        more |= {} if is_lit else {"extensions": {"KHR_materials_unlit": {}}}
        look = file.add(
            "materials", pbrMetallicRoughness=finish, alphaMode="MASK", doubleSided=True, **more
        )
        mesh = file.mesh(
            np.add(points, (0, 0, 0.01 * level)), indices, TEXCOORD_0=uvs, material=look
        )
        file.add("nodes", mesh=mesh, name=f"tree_LOD{level}")
    return file.glb()


def shoot_of(size=(96, 64), detail=1.0, cascades=0, **more):
    """Options that are bytes are models."""
    files = {f"models/{k}.glb": more.pop(k) for k in list(more) if isinstance(more[k], bytes)}
    shoot = Shoot(size, files, detail=detail, cascades=cascades, **more)
    shoot.world.spawn(tw.Exposure(automatic=False))
    return shoot


def plant(shoot, at=(0, 0), model="tree", room="one", layer=None, **variant):
    """Just one, upright and unturned."""
    options = {"max_angle": 0, "shade": 0} | (layer or {})
    recipe = Recipe((0, 0, 1, 1), [Layer(0, 1, [Variant(model=model, **variant)], **options)])
    return tw.scatter.spawn(shoot.world, recipe, room, at=at)


def showing(pixels, color):
    return (np.abs(pixels - 255 * np.array(color)) < 70).all(axis=2)


def box_of(mask):
    """Left, top, right and bottom."""
    rows, columns = mask.nonzero()
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def pixel_of(shoot, point):
    view = shoot.scene._views[0]
    clip = view.to_clip @ (*point, 1)
    return (clip[:2] / clip[3] * (0.5, -0.5) + 0.5) * view.size


def read(shoot, name, dtype=np.uint32):
    buffer = shoot.scene.forest.lists.resources[name]
    return np.frombuffer(shoot.gpu.queue.read_buffer(buffer), dtype)


def listed(shoot):
    """For each view, how many pieces of meshes it drew, and how many cards."""
    meshes = read(shoot, "mesh_draws").reshape(6, -1, 5)[..., 1].sum(axis=1)
    return meshes.tolist(), (read(shoot, "card_draws")[::4] // 6).tolist()
