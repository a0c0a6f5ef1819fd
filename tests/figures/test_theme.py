from itertools import combinations

import numpy as np
import pytest

from ensprune import list_pruners
from ensprune.figures import theme
from ensprune.players.sizes_data import series_looks

LOOKS = {name: look for name, look in vars(theme).items() if isinstance(look, theme.Look)}
# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def linear(color):
    channels = np.array(list(bytes.fromhex(color[1:]))) / 255
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)


def luminance(color):
    return linear(color) @ TO_XYZ[1]


def lab(color, vision):
    x, y, z = np.cbrt(TO_XYZ @ np.clip(vision @ linear(color), 0, 1) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("name", LOOKS)
@pytest.mark.parametrize("background", ["#FFFFFF", "#0E1117"])
def test_each_concept_stands_out_from_a_light_and_a_dark_page(name, background):
    dark, light = sorted([luminance(LOOKS[name].color), luminance(background)])
    assert (light + 0.05) / (dark + 0.05) >= 3


def test_no_two_concepts_differ_by_colour_alone():
    for one, other in combinations(LOOKS.values(), 2):
        assert one.color != other.color
        assert one.symbol != other.symbol


def test_forty_peers_look_different_even_without_lines():
    assert len({(look.color, look.symbol) for look in map(theme.series, range(40))}) == 40


@pytest.mark.parametrize("vision", VISIONS)
def test_the_colours_stay_apart_under_colour_blindness(vision):
    colors = {look.color for look in (*LOOKS.values(), *map(theme.series, range(8)))}
    seen = [lab(color, VISIONS[vision]) for color in colors - {theme.DROPPED.color}]
    assert min(np.linalg.norm(one - other) for one, other in combinations(seen, 2)) > 11


def test_no_method_has_the_colour_of_good_or_bad_diversity():
    looks = [*series_looks(list_pruners()).values(), *map(theme.series, range(8))]
    assert {theme.GOOD.color, theme.BAD.color}.isdisjoint(look.color for look in looks)
