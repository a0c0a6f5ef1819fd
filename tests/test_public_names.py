import ast
import importlib
import re

import pytest

from ensprune.pruners.registry import BUILT_IN
from tests.test_docs import PAGES, ROOT, examples

API = (ROOT / "docs" / "api.md").read_text()
SECTIONS = dict(re.findall(r"^## `([\w.]+)`\n(.*?)(?=^## |\Z)", API, flags=re.DOTALL | re.M))
METHODS = {place.partition(":")[2] for place in BUILT_IN.values()}  # on the page of methods


def public(package):
    return set(importlib.import_module(package).__all__) if package in SECTIONS else set()


def test_just_the_documented_packages_declare_public_names():
    declaring = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for path in (ROOT / "ensprune").rglob("*.py")
        if "\n__all__" in path.read_text()
    }
    assert declaring == set(SECTIONS)


@pytest.mark.parametrize("package", SECTIONS)
def test_the_public_names_are_those_in_the_api_page(package):
    listed = set(re.findall(r"^\.\. auto\w+:: (\w+)", SECTIONS[package], flags=re.M))
    constants = re.findall(r"`([A-Z_]+|__\w+__)`", SECTIONS[package])
    listed |= set(constants) - METHODS - {"X"}
    elsewhere = METHODS | public("ensprune") if package == "ensprune.pruners" else set()
    assert listed == public(package) - elsewhere


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_import_only_public_names(page):
    private = [
        f"{node.module}.{alias.name}"
        for node in ast.walk(ast.parse("\n".join(examples(page))))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ensprune")
        for alias in node.names
        if alias.name not in public(node.module)
    ]
    assert private == []
