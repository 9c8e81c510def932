"""The corpus that the Bridge's masker is tested with too."""

import json
import re
from pathlib import Path

import pytest

from codex_bridge.home.masking import masked
from codex_bridge.home.redaction import REDACTED, Redactor
from codex_bridge.home.secret_rules import kind_of

CORPUS = json.loads(Path(__file__).with_name("secret_corpus.json").read_text("utf-8"))


@pytest.mark.parametrize("kind", CORPUS["names"])
def test_names(kind):
    assert {name: kind_of(name) for name in CORPUS["names"][kind] if kind_of(name) != kind} == {}


@pytest.mark.parametrize("marked", CORPUS["texts"] + CORPUS["homeTexts"])
def test_texts(marked):
    expected = re.sub("«.*?»", REDACTED, marked)
    assert masked(re.sub("[«»]", "", marked), Redactor(())) == expected
    assert masked(expected, Redactor(())) == expected
