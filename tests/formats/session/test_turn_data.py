import ast
from pathlib import Path

import pytest

import forge
from forge.formats.session.turn_records import read_turn, turn_record
from forge.model.turn_data import PAYLOADS, TurnData, TurnKind

RECORD = {"at": "2026-01-02T03:04:05+08:00", "actor": "PM", "kind": "step"}


def test_every_kind_has_a_payload_that_can_be_read():
    assert set(PAYLOADS) == set(TurnKind)
    assert all(payload.__annotations__.items() <= TurnData.__annotations__.items() for payload in PAYLOADS.values())


def test_only_declared_keys_are_read():
    """mypy checks `data["key"]`, but accepts `data.get("key")` with any key."""
    read = {
        node.args[0].value
        for file in Path(forge.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".data.get")
        if isinstance(node.args[0], ast.Constant)
    }
    assert len(read) > 20
    assert read <= TurnData.__annotations__.keys()


def test_a_newer_releases_kinds_and_keys_round_trip():
    record = RECORD | {"kind": "poll", "data": {"votes": {"PM": [1, None]}, "tokens": {"input": 3, "cached": 2}}}
    turn = read_turn("turn_1", "Text", record)
    assert turn.kind == "poll"
    assert turn_record(turn) == record


def test_a_value_of_the_wrong_type_is_left_out():
    data = {"seconds": "long", "files": ["a.py", 7], "ok": True, "tokens": {"input": -1, "output": 2}}
    assert read_turn("turn_1", "", RECORD | {"data": data}).data == {
        "files": ["a.py"],
        "ok": True,
        "tokens": {"output": 2},
    }


def test_a_wrong_type_that_every_query_depends_on_damages_the_turn():
    with pytest.raises(ValueError, match="undoes"):
        read_turn("turn_1", "", RECORD | {"data": {"undoes": 3}})
