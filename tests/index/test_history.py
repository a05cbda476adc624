from tests.queries.provenance.shortcuts import BODY, by_hand, revisions


def test_the_catalog_follows_head_though_clocks_mislead_git(repo):
    """Past a few commits dated before their ancestors, `git rev-list A ^B` lists commits that B reaches."""
    by_hand(repo, BODY, "PM")
    repo.git("switch", "--quiet", "-c", "topic")
    for number in range(12):
        repo.git("commit", "--quiet", "--allow-empty", "-m", "Early", GIT_COMMITTER_DATE=f"{10**9 - number} +0000")
    repo.git("switch", "--quiet", "main")
    by_hand(repo, BODY[:4], "Tester")
    for branch, authors in [("main", ["Tester", "PM"]), ("topic", ["PM"])] * 2:
        repo.git("switch", "--quiet", branch)
        assert revisions(repo) == authors
