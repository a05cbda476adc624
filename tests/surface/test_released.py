"""Programs written against a release keep working. Never remove a line from `released.txt`."""

from pathlib import Path

from tests.surface.facts import all_facts


def test_every_released_command_flag_route_tool_name_and_key_is_still_there(repo):
    released = Path(__file__).with_name("released.txt").read_text("utf-8").splitlines()
    assert len(released) > 2000
    assert sorted(set(released) - all_facts(repo)) == []
