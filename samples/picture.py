#!/usr/bin/env python3
"""Draws a model, a scene file or a pack through ctypes.

    picture.py PREFIX/lib/libgrainwork.so MODEL OUT.ppm [--validate]

Each struct mirrors the one in grainwork.h. What is left at zero has its default.
"""

import argparse
import ctypes
from ctypes import POINTER, byref, c_bool, c_char, c_char_p, c_double, c_float, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

# The default size of a picture.
WIDTH: int = 1280
HEIGHT: int = 720
GW_OUTPUT_COLOR: int = 0


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Sized(ctypes.Structure):
    def __init__(self, **values: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **values)


class Error(ctypes.Structure):
    _fields_ = [("code", c_uint32), ("message", c_char * 1024)]


class Handle(ctypes.Structure):
    _fields_ = [("id", c_uint64)]


class RendererDesc(Sized):
    _fields_ = [
        *fields(c_uint32, "size workers"),
        *fields(c_void_p, "vulkan device pipeline_cache"),
        ("pipeline_cache_bytes", c_size_t),
        ("log", c_void_p * 2),
        ("validate", c_bool),
    ]


class PackInfo(Sized):
    _fields_ = [
        *fields(c_uint32, "size meshes materials textures instances cameras lights material_lists decals decal_kinds"),
        *fields(c_uint32, "actors landscapes runtime_textures imprints"),
        ("triangles", c_uint64),
        *fields(c_double * 3, "bounds_min bounds_max"),
    ]


class Camera(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("left_handed", c_bool),
        *fields(c_double * 16, "view projection"),
        *fields(c_double * 3, "eye target up"),
        *fields(c_double, "fov ortho_width near_plane"),
    ]


class View(Sized):
    _fields_ = [
        *fields(c_uint32, "size keep"),
        ("camera", POINTER(Camera)),
        *fields(c_void_p, "settings images"),
        ("image_count", c_size_t),
        *fields(c_void_p, "occluder cull_from"),
        ("only", c_uint64),
        ("jitter", c_float * 2),
        ("pick", c_uint32 * 2),
        *fields(c_bool, "picks is_cut"),
    ]


def draw(library: ctypes.CDLL, path: str, validate: bool) -> bytearray:
    def call(name: str, *arguments: Any) -> None:
        error = Error()
        if library[name](*arguments, byref(error)) != 0:
            raise SystemExit(f"error: {error.message.decode()}")

    pack, info = c_void_p(), PackInfo()
    call("gw_bake_file", c_char_p(path.encode()), None, byref(pack))
    call("gw_pack_get_info", pack, byref(info))

    renderer, model = c_void_p(), Handle()
    call("gw_renderer_create", byref(RendererDesc(validate=validate)), byref(renderer))
    call("gw_load_pack", renderer, pack, c_uint32(0), byref(model))
    call("gw_place_model", renderer, model, None, None, c_size_t(0))
    call("gw_place_model_lights", renderer, model, None, None, c_size_t(0))
    call("gw_place_model_decals", renderer, model, None, None, c_size_t(0))
    call("gw_place_model_ground", renderer, model, None, byref(Handle()))
    call("gw_set_panorama_of_pack", renderer, pack)

    target = tuple((low + high) / 2 for low, high in zip(info.bounds_min, info.bounds_max))
    reach = sum(info.bounds_max) - sum(info.bounds_min)
    eye = tuple(middle + side * reach for middle, side in zip(target, (0.3, 0.2, 0.6)))
    call("gw_settle", renderer, byref(View(camera=ctypes.pointer(Camera(eye=eye, target=target)))), c_size_t(1))

    pixels = ctypes.create_string_buffer(WIDTH * HEIGHT * 4)
    call("gw_read_output", renderer, c_uint32(0), c_uint32(GW_OUTPUT_COLOR), pixels, c_size_t(len(pixels)))
    call("gw_renderer_destroy", renderer)
    library.gw_pack_destroy(pack)
    return bytearray(pixels)


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("library", "model", "output"):
        parser.add_argument(name)
    parser.add_argument("--validate", action="store_true")
    arguments = parser.parse_args()
    pixels = draw(ctypes.CDLL(arguments.library), arguments.model, arguments.validate)
    del pixels[3::4]
    Path(arguments.output).write_bytes(f"P6\n{WIDTH} {HEIGHT}\n255\n".encode() + pixels)


if __name__ == "__main__":
    main()
