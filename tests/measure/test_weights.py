import numpy as np
import planted
import pytest

from evenlens import audit, fix


def weighted(scale):
    table, vectors = planted.people(40)
    return table | {"sample_weight": (scale * np.linspace(1, 3, len(vectors))).tolist()}, planted.options(vectors)


def test_the_scale_of_the_weights_moves_no_figure():
    settings = {"method": "fairpivara", "theta": "none", "text_dims": "random", "words": "charged"}
    small, large = (fix(table, **options, **settings) for table, options in map(weighted, (1e-3, 10)))
    assert small.before.headline == pytest.approx(large.before.headline, abs=1e-4)
    per_draw = [[pair.per_draw.value for pair in result.methods[0].random_text.pairs] for result in (small, large)]
    assert per_draw[0] == pytest.approx(per_draw[1], abs=1e-4)


@pytest.mark.parametrize(("scale", "warned"), [(0.5, False), (50, True)])
def test_a_weighted_sample_searched_without_its_pool_says_so(scale, warned):
    table, options = weighted(scale)
    assert any("not the whole pool's" in note for note in audit(table, **options).notes) == warned
