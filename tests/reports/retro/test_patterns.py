from forge.formats.transcripts import error_classes
from tests.journals import classed, entry, record

CATALOG = """\ufeff# Ours

## Slow CI

**Keys:** `Timeout`,
`zero-to-pr/*`

1. Buy a *faster*
   runner with `make ci`. <!-- ask finance -->
   - not a resolution
2. Wait.

```
## fenced
- not a pattern
```

## Later

Keys: timeout

- Never reached.

## 缓存失效

- 先清缓存

## Empty
""".replace("\n", "\r\n")


def recommended(repo):
    return {s["key"]: (s["pattern"], s["recommendation"]) for s in repo.json("retro", "window")["suggestions"]}


def test_the_first_resolution_of_the_first_pattern_that_matches(repo):
    record(repo, "Work", classed("timeout"), classed("缓存失效"), entry("error", workflow="zero-to-pr", step="pm"))
    assert recommended(repo)["error:class:timeout"][0] == "Work runs out of time"
    repo.write(".forge/patterns.md", CATALOG)
    ours = ("Slow CI", "Buy a *faster* runner with `make ci`.")
    assert recommended(repo) == {
        "error:class:timeout": ours,
        "error:step:zero-to-pr/pm": ours,
        "error:class:缓存失效": ("缓存失效", "先清缓存"),
    }
    own = [pattern for pattern in repo.json("retro", "patterns")["patterns"] if pattern["path"]]
    assert [len(pattern["resolutions"]) for pattern in own] == [2, 1, 1]


def test_without_a_pattern_the_default_suits_the_signal(repo):
    record(repo, "Work", classed("odd", area="security"), entry("lesson"), entry("error", step="pm"))
    (security, step, lesson) = recommended(repo).values()
    assert (security[0], step[0], lesson[0]) == (None, None, None)
    assert "revoking" in security[1]
    assert "replay" in step[1]
    assert "Make it a rule" in lesson[1]


def test_the_starter_set_is_copied_once_and_edited(repo):
    record(repo, "Work", classed("timeout"))
    starter = repo.json("retro", "patterns")
    copied = repo.json("retro", "patterns", "--copy")
    assert (starter["path"], copied["path"]) == (None, ".forge/patterns.md")
    assert len(copied["patterns"]) == len(starter["patterns"])
    assert repo.git("status", "--short") == ""
    repo.write(copied["path"], repo.read(copied["path"]).replace("- Find the slowest", "- Ours.\n- Find the slowest"))
    assert recommended(repo)["error:class:timeout"][1] == "Ours."
    assert repo.refused("retro", "patterns", "--copy")["code"] == "already-exists"


def test_the_starter_set_knows_every_class_that_an_import_gives(repo):
    keys = {key for pattern in repo.json("retro", "patterns")["patterns"] for key in pattern["keys"]}
    assert error_classes._BY_NAME.keys() - keys == set()
