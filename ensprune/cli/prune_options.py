"""The options of `ensprune prune`, and those that cannot go together."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ensprune.cli.reading import reading_options

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
_OUTPUT = click.Path(path_type=Path)

# Written out, since importing the pools would make --help wait for scikit-learn.
DIALS = {
    "label_noise": (float, "P", "The chance that a member is taught a wrong label for a row."),
    "column_share": (float, "SHARE", "The share of the columns that each member sees."),
    "row_share": (float, "SHARE", "The share of the training rows that each member draws."),
    "split_columns": (int, "N", "How many random columns a tree compares at each split."),
    "max_depth": (int, "N", "The greatest depth of a tree."),
    "hidden_units": (int, "N", "The hidden units of each ELM. Default: 20."),
}
RECIPE = ("pool", "pool_size", "bootstrap", *DIALS)

_CLASHES = [
    ("predictions", "model", "the pool is one or the other"),
    *((given, name, "no pool is trained") for given in ("predictions", "model") for name in RECIPE),
    ("predictions", "save", "a table of predictions holds no model"),
    ("regression", "positive", "numbers have no positive class"),
]
_NEEDS = [
    ("id_column", ["predictions"], "it joins files of predictions"),
    ("truth_file", ["predictions"], "a table holds its own truth"),
    ("class_names", ["predictions"], "they are the members' names for the classes"),
    ("sample_submission", ["apply"], "that gives the predictions on its rows"),
    ("apply", ["predictions"], "a model is applied by saving it with --save"),
    ("apply", ["save_blend"], "that names the file for the blended predictions"),
    ("save_blend", ["predictions"], "a model is applied by saving it with --save"),
    ("save_policy", ["early_exit"], "that makes the policy"),
    ("costs", ["predictions", "model"], "the members of a new pool cost their size in bytes"),
]


def as_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _parse_class_name(setting: str) -> tuple[str, str]:
    code, _, name = setting.partition("=")
    if not (code and name):
        raise click.BadParameter(f"give CODE=NAME, such as 1=yes, not {setting!r}.")
    return code, name


_OPTIONS: list[Callable[..., Any]] = [
    click.option("--target", metavar="COL", help="The column of the truth. Guessed if left out."),
    click.option(
        "--predictions",
        is_flag=True,
        help="SOURCE holds the members' labels, probabilities or numbers, in one file or several.",
    ),
    click.option(
        "--model",
        type=INPUT,
        help="A fitted ensemble, saved with joblib, pickle or skops, that has not seen SOURCE. "
        "Loading a joblib or pickle file runs the code in it: use only one that you trust.",
    ),
    click.option("--regression", is_flag=True, help="The target is a number, not a class."),
    click.option(
        "--metric",
        metavar="NAME",
        help="What to optimise and report: accuracy, balanced_accuracy, f1, f1_macro, mcc, qwk, "
        "roc_auc, average_precision, log_loss, brier, rmse, mae, r2, the name of any scorer of "
        "scikit-learn's, or your own as MODULE:FUNCTION. Default: accuracy, unless it would hide "
        "a rare class; log_loss for probabilities; rmse for numbers.",
    ),
    click.option(
        "--average",
        type=click.Choice(["mean", "ranks"]),
        default="mean",
        help="ranks blends the ranks of two classes' probabilities, which suits roc_auc.",
    ),
    click.option("--positive", metavar="LABEL", help="The positive class, unless it is 1 or True."),
    click.option(
        "--test",
        type=INPUT,
        multiple=True,
        help="Test on these rows, not on a part of SOURCE. Predictions may be in several files.",
    ),
    click.option("--sample-weight", metavar="COL", help="The column of how much each row counts."),
    click.option("--groups", metavar="COL", help="Keep rows that share this value in one part."),
    click.option(
        "--split",
        type=click.Choice(["auto", "random", "groups", "time"]),
        default="auto",
        help="Default: auto, which keeps the rows of one id together, and copies too, and tests a "
        "table that is sorted by a date on its latest rows. random looks for none of these.",
    ),
    click.option(
        "--folds",
        type=click.IntRange(2),
        metavar="K",
        help="Predictions with no --test are judged by K held-out folds. Default: 5.",
    ),
    click.option(
        "--assume-unseen",
        is_flag=True,
        help="Go on even if --model seems to have been trained on these rows.",
    ),
    click.option("--no-shuffle", is_flag=True, help="The first rows train, and the last test."),
    click.option("--id-column", metavar="COL", help="Join files on this. Guessed if left out."),
    click.option(
        "--truth-file",
        metavar="FILE",
        help="The file that holds the truth and no member: one of SOURCE, or one more.",
    ),
    click.option(
        "--class-names",
        multiple=True,
        metavar="CODE=NAME",
        callback=lambda _, __, settings: dict(map(_parse_class_name, settings)) or None,
        help="What the members call a class of the truth, such as 1=yes. May be repeated.",
    ),
    click.option("--pool", metavar="KIND", help="To train: forest (default), trees, elm or mixed."),
    click.option("--pool-size", type=int, metavar="N", help="How many to train. Default: 200."),
    click.option(
        "--bootstrap/--no-bootstrap",
        default=None,
        help="Whether each member draws its rows with replacement, as by default.",
    ),
    *(
        click.option(as_flag(name), type=kind, metavar=metavar, help=text)
        for name, (kind, metavar, text) in DIALS.items()
    ),
    click.option(
        "--method",
        metavar="NAME",
        help="A name from `ensprune pruners`, or your own as MODULE:CLASS. Default: the one "
        "recommended for the metric and any limit on the size.",
    ),
    click.option("--size", type=click.IntRange(1), metavar="K", help="Keep exactly K members."),
    click.option(
        "--max-loss",
        type=float,
        metavar="N",
        help="Keep the fewest members that can be shown to lose at most N points of a score, or N "
        "per cent of a loss.",
    ),
    click.option("--costs", type=INPUT, help="A table of each member's name and cost."),
    click.option(
        "--max-cost",
        type=float,
        metavar="C",
        help="The most that the kept members may cost: by --costs, or else the saved file's bytes.",
    ),
    click.option(
        "--early-exit",
        type=click.FloatRange(0, 1),
        metavar="SHARE",
        help="Ask the kept members one at a time, and stop when the vote is settled, changing at "
        "most this share of their answers, such as 0.01.",
    ),
    click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Set a parameter."),
    click.option(
        "--seed",
        type=click.IntRange(0, 2**32 - 1),
        default=0,
        metavar="N",
        help="Seeds the split, the pool and the method. Default: 0.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
    click.option(
        "--report", type=_OUTPUT, metavar="FILE", help="Save the report as one .html page."
    ),
    click.option(
        "--save",
        type=_OUTPUT,
        metavar="FILE",
        help="Save the smaller model: .joblib, .pkl, .skops or .onnx.",
    ),
    click.option(
        "--save-predictions",
        type=_OUTPUT,
        metavar="FILE",
        help="Save every member's predictions as a .csv that --predictions reads.",
    ),
    click.option(
        "--save-policy", type=_OUTPUT, metavar="FILE", help="Save the early exit as .json."
    ),
    click.option(
        "--apply",
        type=INPUT,
        multiple=True,
        help="The members' predictions on new rows, to blend: one file or several.",
    ),
    click.option(
        "--save-blend",
        type=_OUTPUT,
        metavar="FILE",
        help="Save the kept members' blend as a .csv: on the rows of --apply, or else of SOURCE.",
    ),
    click.option(
        "--sample-submission",
        type=INPUT,
        help="Write --save-blend in this file's layout: its ids, its columns, and labels or "
        "probabilities as it and --metric show.",
    ),
    reading_options,
]


class PruneCommand(click.Command):
    """Lets a shell's `--apply new/*.csv` mean all those files, where click would take the first."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt: list[str] = []
        for word in args:
            if spelt[-2:-1] in (["--apply"], ["--test"]) and not word.startswith("-"):
                spelt.append(spelt[-2])
            spelt.append(word)
        # Unless the word after the first file was SOURCE.
        sources = self.make_parser(ctx).parse_args(list(spelt))[0].get("source")
        return super().parse_args(ctx, spelt if isinstance(sources, tuple) and sources else args)


def prune_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def check_together(options: dict[str, Any]) -> None:
    """Raise a ValueError for an option that another rules out, or that lacks its partner."""
    given = {name for name, value in options.items() if value not in (None, ())}
    given -= {name for name in ("predictions", "regression") if not options[name]}
    for one, other, reason in _CLASHES:
        if {one, other} <= given:
            flags = f"{as_flag(one)} and {as_flag(other)}"
            raise ValueError(f"{flags} cannot go together: {reason}. Leave one out.")
    for name, partners, reason in _NEEDS:
        if name in given and given.isdisjoint(partners):
            wanted = " or ".join(map(as_flag, partners))
            raise ValueError(f"{as_flag(name)} needs {wanted}: {reason}.")
