"""From the options of `ensprune prune` to its task: the rows, the pool and the method."""

from typing import Any

from ensprune._compat import parameter_names
from ensprune.cli.outputs import tell
from ensprune.cli.prune_options import RECIPE, as_flag
from ensprune.cli.sources import find_label, is_regression, read_beside, read_model, read_source
from ensprune.datasets.readers.outputs import read_costs
from ensprune.ensembles.members import Members
from ensprune.pools import make_pool
from ensprune.pruners import Pruner, registry
from ensprune.pruners.settings import parse_value
from ensprune.runs.pruning import Mode, PruningTask, default_metric, mode_of

_FOR_READERS = ("predictions", "target", "sample_weight", "groups", "id_column")

Options = dict[str, Any]


def make_task(sources: tuple[str, ...], options: Options) -> tuple[str, PruningTask]:
    """The method's name, and the task."""
    params = dict(map(_parse_setting, options["settings"]))
    metric = options["metric"] or params.get("metric")
    regression = is_regression(options, metric)
    pool = _make_pool(options, regression)
    model, reading = pool if options["model"] else None, options["reading"]
    given = {name: options[name] for name in _FOR_READERS} | reading
    if options["predictions"]:
        given["pos_label"] = options["positive"]
    data = read_source(sources, model, regression=regression, **given)
    test = None
    if options["test"]:
        test = read_beside(options["test"], sources, data, model, **reading)
    metric = metric or default_metric(data)
    method, pruner = _make_pruner(options, params, mode_of(pool), metric)
    costs = None
    if options["costs"]:
        names = data.member_names if pool is None else Members.of(pool).names
        costs = read_costs(options["costs"], names)
    return method, PruningTask(
        data,
        pool,
        pruner,
        test,
        options["max_loss"],
        options["seed"],
        tell,
        metric=metric,
        pos_label=find_label(options["positive"], data),
        costs=costs,
        shuffle=not options["no_shuffle"],
    )


def _make_pool(options: Options, regression: bool) -> Any:
    if options["predictions"] or options["model"]:
        return read_model(options)
    keywords = {"pool": "kind", "pool_size": "size"}
    given = {keywords.get(n, n): options[n] for n in RECIPE if options[n] is not None}
    return make_pool(**given, random_state=options["seed"], regression=regression)


def _make_pruner(options: Options, params: Options, mode: Mode, metric: Any) -> tuple[str, Pruner]:
    limits = {name: options[name] for name in ("size", "max_loss", "max_cost")}
    limits = {name: limit for name, limit in limits.items() if limit is not None}
    recommended = _recommended(mode, metric, set(limits))
    name = options["method"] or recommended
    cls = registry.load_pruner_class(name) if ":" in name else registry.pruner_class(name)
    for limit, value in limits.items():
        flag, what = as_flag(limit), "max_cost" if limit == "max_cost" else "size"
        if limit == "max_loss" and "size" not in parameter_names(cls):
            what = "max_size"
        if what not in parameter_names(cls):
            fault = "counts no costs" if limit == "max_cost" else "chooses its own size"
            raise ValueError(
                f"The method {name} {fault}, so it cannot honour {flag}. "
                f"Leave out {flag}, or use a method that can, such as {recommended}."
            )
        if what in params:
            raise ValueError(f"{flag} and --set {what} both set the size. Leave one out.")
        params[what] = None if limit == "max_loss" else value
    return name, registry.build_pruner(cls, name, {"random_state": options["seed"], **params})


def _recommended(mode: Mode, metric: Any, limits: set[str]) -> str:
    if metric is None and not limits:
        return "sbafdep"
    sized = bool(limits - {"max_cost"})
    name = registry.recommended_pruner(mode, metric=metric, sized=sized)
    if "max_cost" in limits and "max_cost" not in parameter_names(registry.pruner_class(name)):
        # On bare votes, caruana often never leaves its first member.
        return "reduce_error" if sized else "caruana" if metric else "forward"
    return name


def _parse_setting(setting: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in setting.partition("="))
    if not (name and equals):
        raise ValueError(f"--set takes NAME=VALUE, such as iterations=100, not {setting!r}.")
    return name.replace("-", "_"), parse_value(text)
