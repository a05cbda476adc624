from itertools import combinations, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forge.text.alignment import align, align_unambiguous, definitely_added, merge_change, merge_change_bytes, rewrite
from forge.text.file import TextFile, join_lines

SHORT = st.lists(st.sampled_from(["", "a", "b", "c", "队列"]), max_size=7)
BASE = [f"line {number}" for number in range(8)]
SPLICES = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 2), st.integers(0, 2)), max_size=3)


def longest_matches(old, new):
    """By trying every one."""
    for size in range(min(len(old), len(new)), 0, -1):
        found = [
            dict(zip(news, olds, strict=True))
            for olds in combinations(range(len(old)), size)
            for news in combinations(range(len(new)), size)
            if all(old[j] == new[i] for i, j in zip(news, olds, strict=True))
        ]
        if found:
            return found
    return [{}]


def spliced(splices, side):
    lines = list(BASE)
    for number, (at, removed, added) in enumerate(splices):
        lines[at : at + removed] = [f"{side} {number}.{line}" for line in range(added)]
    return lines


def assert_is_a_match(pairs, old, new):
    assert all(new[i] == old[j] for i, j in pairs.items())
    assert all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(pairs.items()))


@given(SHORT, SHORT)
def test_align_gives_a_longest_match(old, new):
    assert align(old, new) in longest_matches(old, new)


@given(SHORT, SHORT)
def test_sure_pairs_are_those_in_every_longest_match(old, new):
    matches = longest_matches(old, new)
    assert align_unambiguous(old, new).items() == set.intersection(*(set(match.items()) for match in matches))
    assert definitely_added(old, new) == set(range(len(new))).difference(*matches)


def test_a_blank_line_beside_an_insertion_may_be_either_copy():
    old, new = ["a", "", "b"], ["a", "", "new", "", "b"]
    assert align_unambiguous(old, new) == {0: 0, 4: 2}
    assert definitely_added(old, new) == {2}


def test_a_long_text_changed_all_over_keeps_every_other_line():
    old = [line for number in range(4000) for line in (f"kept {number}", "", f"old {number}", "")]
    new = [line.replace("old", "new") for line in old]
    expected = {index: index for index, line in enumerate(old) if line == new[index]}
    assert align(old, new) == align_unambiguous(old, new) == expected


@pytest.mark.parametrize("kinds", [2, 50, 5000])
def test_long_unrelated_texts_still_give_a_match(kinds):
    random = Random(kinds)
    old, new = ([str(random.randrange(kinds)) for _ in range(length)] for length in (1500, 1100))
    assert_is_a_match(pairs := align(old, new), old, new)
    assert_is_a_match(align_unambiguous(old, new), old, new)
    assert pairs


@given(SPLICES, SPLICES)
def test_carry_refuses_or_keeps_both_sides_changes(our_splices, their_splices):
    ours, theirs = spliced(our_splices, "ours"), spliced(their_splices, "theirs")
    merged = merge_change(BASE, ours, TextFile(join_lines(theirs)))
    if merged is not None:
        wanted = {line for line in ours + theirs if line not in BASE or (line in ours and line in theirs)}
        assert sorted(merged.lines) == sorted(wanted)
        for side in (ours, theirs):
            assert [line for line in merged.lines if line in side] == [line for line in side if line in wanted]


@given(SHORT, SHORT)
def test_carry_with_one_side_unchanged_or_both_alike_gives_the_other(base, changed):
    for mine, onto in ((changed, base), (base, changed), (changed, changed)):
        assert merge_change(base, mine, TextFile(join_lines(onto))).lines == changed


def test_carry_joins_edits_in_different_places_and_refuses_those_in_one():
    theirs = TextFile("A\r\nb\r\nc  \r\nd\r\n")
    assert merge_change(list("abcd"), list("abcD"), theirs).raw == "A\r\nb\r\nc  \r\nD\r\n"
    assert merge_change(list("abcd"), list("xbcd"), theirs) is None
    assert merge_change_bytes(b"a\n", b"b\n", b"\xff\0") is None


@given(SHORT, SHORT)
def test_rewrite_gives_the_lines_in_the_files_own_line_ends(old, new):
    file = TextFile("".join(f"{line}\r\n" for line in ["# Title", *old]))
    assert rewrite(file, ["# Title", *new]).raw == "".join(f"{line}\r\n" for line in ["# Title", *new])
