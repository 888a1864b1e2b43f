"""Tiled's XML, rewritten in the shape of its JSON, so that one reader serves both."""

from typing import Any
from xml.etree.ElementTree import Element

from tickwork.content.reading import Flaw

Node = dict[str, Any]
_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}


def as_json(root: Element) -> Node:
    return {**_node(root), "type": root.tag}


def _node(element: Element) -> Node:
    node: Node = dict(element.attrib)
    for child in element:
        match child.tag:
            case "properties":
                node["properties"] = [_property(each) for each in child.findall("property")]
            case "tileset" if element.tag == "template":
                node["tileset"] = _node(child)
            case "object" if element.tag == "template":
                node["object"] = _node(child)
            case "objectgroup" if element.tag == "tile":
                node["objectgroup"] = _node(child)
            case "tileset" | "tile" | "object":
                node.setdefault(f"{child.tag}s", []).append(_node(child))
            case tag if tag in _LAYER_TYPES:
                node.setdefault("layers", []).append({**_node(child), "type": _LAYER_TYPES[tag]})
            case _:
                node.update(_detail(child))
    return node


def _detail(element: Element) -> Node:
    match element.tag:
        case "data":
            return _data(element)
        case "image":
            return _image(element)
        case "tileoffset" | "grid":
            return {element.tag: element.attrib}
        case "animation":
            return {"animation": [frame.attrib for frame in element]}
        case "ellipse" | "capsule" | "point":
            return {element.tag: True}
        case "polygon" | "polyline":
            pairs = (point.partition(",") for point in element.get("points", "").split())
            return {element.tag: [{"x": x, "y": y} for x, _, y in pairs]}
        case "text":
            return {"text": {**element.attrib, "text": element.text or ""}}
    return {}


def _property(element: Element) -> Node:
    node: Node = {"value": element.text or "", **element.attrib}
    if element.get("type") == "class":
        node["members"] = [_property(each) for each in element.findall("properties/property")]
    elif element.get("type") == "list":
        node["value"] = [_property(each) for each in element.findall("item")]
    return node


def _image(element: Element) -> Node:
    if element.find("data") is not None:
        raise Flaw("an image is stored in the file itself. Save it as a PNG, and refer to that.")
    names = {
        "source": "image",
        "width": "imagewidth",
        "height": "imageheight",
        "trans": "transparentcolor",
    }
    return {names[name]: value for name, value in element.attrib.items() if name in names}


def _data(element: Element) -> Node:
    def cells(holder: Element) -> str | list[str]:
        if element.get("encoding"):
            return holder.text or ""
        return [tile.get("gid", "0") for tile in holder.findall("tile")]

    chunks = [{**chunk.attrib, "data": cells(chunk)} for chunk in element.findall("chunk")]
    return {**element.attrib, "chunks": chunks, "data": cells(element)}
