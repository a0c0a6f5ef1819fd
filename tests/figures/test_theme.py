from itertools import combinations

import numpy as np
import pytest

from ensprune.figures import theme

LOOKS = {name: look for name, look in vars(theme).items() if isinstance(look, theme.Look)}


def luminance(color):
    channels = np.array(list(bytes.fromhex(color[1:]))) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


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
