from hypothesis import example, given
from hypothesis import strategies as st

from forge.text.alignment import align_unambiguous
from forge.text.diffs import apply_diff, changed_lines, make_diff
from forge.text.file import join_lines

AWKWARD = ["", " ", "a", "b", "-a", "+a", "@@ -1,1 +1,1 @@", "\\ No newline at end of file", "队列\u2028", "--- a"]
LINES = st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(exclude_characters="\r\n"), max_size=3), max_size=30)


@given(LINES, LINES)
@example([], [])
@example([""], [])
def test_a_diff_applies_back(old, new):
    lines, sources = apply_diff(old, make_diff(old, new))
    assert lines == new
    assert all(source is None or old[source] == line for line, source in zip(lines, sources, strict=True))


@given(LINES, LINES)
def test_a_diff_keeps_exactly_the_pairs_it_was_given(old, new):
    pairs = align_unambiguous(old, new)
    lines, sources = apply_diff(old, make_diff(old, new, pairs))
    assert (lines, sources) == (new, [pairs.get(index) for index in range(len(new))])


@given(LINES, st.lists(st.sampled_from([*AWKWARD, "@@ -0,0 +1,1 @@", "@@ -0,5 +0,0 @@", "@@ -99,1 +1,1 @@", " a"])))
def test_a_damaged_diff_is_refused_or_keeps_only_real_lines(old, diff):
    if applied := apply_diff(old, "\n".join(diff)):
        assert all(source is None or old[source] == line for line, source in zip(*applied, strict=True))


def test_a_diff_does_not_fit_another_text():
    assert apply_diff(["a", "x"], make_diff(["a", "b"], ["a", "c"])) is None


def test_changed_lines_leave_out_the_context():
    diff = make_diff(["a", "b"], ["a", "c"])
    assert (changed_lines(diff), changed_lines(diff, "-")) == ({"b", "c"}, {"b"})


def test_git_reads_the_hunks(repo):
    old = [f"line {number}" for number in range(40)]
    new = ["first", *old[:10], *old[12:20], "中间", *old[20:39]]
    repo.write("file.txt", join_lines(old))
    repo.write("change.patch", f"--- a/file.txt\n+++ b/file.txt\n{make_diff(old, new)}\n")
    repo.git("apply", "change.patch")
    assert repo.read("file.txt") == join_lines(new)
