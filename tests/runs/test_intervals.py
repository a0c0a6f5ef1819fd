import numpy as np
import pytest
from scipy.special import expit

from ensprune.runs.intervals import Difference, paired_difference, paired_interval
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.target import Target


def draw(rng, metric, n_rows, weighted=False):
    """A target, and two models of which the first is the noisier."""
    signal = 2 * rng.normal(size=n_rows) - 1
    outputs = [signal + noise * rng.normal(size=n_rows) for noise in (1.2, 0.6)]
    weights = rng.exponential(size=n_rows) if weighted else None
    if metric.needs == "numbers":
        return Target.of(signal + rng.normal(size=n_rows), sample_weight=weights), *outputs
    y = (rng.random(n_rows) < expit(signal)).astype(int)
    shares = [expit(np.c_[-output, output]) for output in outputs]
    return Target.of(y, classes=[0, 1], sample_weight=weights), *shares


@pytest.mark.parametrize(("n_rows", "gain", "loss"), [(30, 0.02, 0.05), (300, 0.03, 0.08)])
def test_the_interval_of_accuracy_covers_the_true_difference(n_rows, gain, loss):
    draws = np.random.default_rng(0).multinomial(n_rows, [gain, loss, 1 - gain - loss], 2000)
    low, high = np.array([paired_interval(up, down, n_rows) for up, down, _ in draws]).T
    assert np.mean((low <= gain - loss) & (gain - loss <= high)) > 0.94
    assert np.median(high - low) < 1.5 * 3.92 * np.sqrt((gain + loss) / n_rows)


@pytest.mark.parametrize(("name", "weighted"), [("f1", 0), ("roc_auc", 1), ("rmse", 1)])
def test_the_interval_of_any_metric_covers_it_and_is_no_wider_than_need_be(name, weighted):
    rng, metric = np.random.default_rng(0), METRICS[name]
    target, one, other = draw(rng, metric, 200_000, weighted)
    true = metric.score(target, one) - metric.score(target, other)
    found = [paired_difference(metric, *draw(rng, metric, 300, weighted)) for _ in range(80)]
    low, high = np.array([each.interval for each in found]).T
    assert np.mean((low <= true) & (true <= high)) >= 0.9
    assert np.median(high - low) < 1.3 * 3.92 * np.std([f.score - f.baseline for f in found])


def test_copies_of_a_row_in_one_group_are_no_more_evidence():
    metric, rows = METRICS["log_loss"], np.arange(100).repeat(20)
    target, one, other = draw(np.random.default_rng(0), metric, 100)
    copied = target.take(rows), one[rows], other[rows]
    once = paired_difference(metric, target, one, other).interval
    assert paired_difference(metric, *copied, groups=rows).interval == pytest.approx(once)
    assert np.ptp(paired_difference(metric, *copied).interval) < np.ptp(once) / 3


def test_models_that_agree_on_a_few_rows_are_not_thereby_known_to_be_equal():
    metric = METRICS["balanced_accuracy"]
    target, one, _ = draw(np.random.default_rng(0), metric, 50)
    low, high = paired_difference(metric, target, one, one).interval
    assert low < -0.05 < 0.05 < high


@pytest.mark.parametrize(
    ("n_groups", "has_interval"), [(1, False), (2, False), (9, False), (10, True)]
)
def test_an_interval_needs_enough_groups(n_groups, has_interval):
    rows = draw(np.random.default_rng(0), METRICS["rmse"], 50)
    difference = paired_difference(METRICS["rmse"], *rows, groups=np.arange(50) % n_groups)
    assert np.isfinite([*difference.interval, difference.loss_bound]).all() == has_interval
    assert difference.meaning().startswith("Too few rows or groups") != has_interval


def test_a_lower_loss_is_a_gain_told_in_per_cent():
    lower = Difference(METRICS["rmse"], 1.8, 2.0, (-0.3, -0.1))
    assert "-0.20 (95% interval -0.30 to -0.10). That is a gain beyond noise." in lower.sentence
    assert (lower.loss, *lower.loss_interval) == pytest.approx((-10, -15, -5))
    worse = Difference(METRICS["roc_auc"], 0.92, 0.93, (-0.015, -0.005))
    assert "-1.0 points (95% interval -1.5 to -0.5). That is a loss beyond" in worse.sentence
    assert worse.loss == 1


def test_a_wide_interval_is_not_called_noise():
    wide = Difference(METRICS["accuracy"], 0.765, 0.8, (-0.081, 0.012))
    assert wide.meaning() == "Too few rows to tell: a loss of 8.1 points cannot be ruled out."
    assert (
        Difference(METRICS["accuracy"], 0.8, 0.8, (-0.01, 0.01)).meaning()
        == "The difference is within noise."
    )


def test_the_bound_is_passed_by_about_one_true_loss_in_ten():
    n_rows, gain, loss = 1500, 0.02, 0.03
    draws = np.random.default_rng(0).multinomial(n_rows, [gain, loss, 1 - gain - loss], 2000)
    found = [
        Difference(METRICS["accuracy"], (up - down) / n_rows, 0, paired_interval(up, down, n_rows))
        for up, down, _ in draws
    ]
    assert 0.07 < np.mean([each.loss_bound < 100 * (loss - gain) for each in found]) < 0.115


def test_four_times_the_rows_halve_the_bounds_margin():
    level = Difference(METRICS["accuracy"], 0.8, 0.8, (-0.03, 0.03))
    assert level.rows_to_show(level.loss_bound / 2, 500) == pytest.approx(2000)
