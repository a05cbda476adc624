from forge.store.tokens import proof_of
from tests.serving import refusal, visit


def test_a_token_is_shown_once_and_kept_only_as_a_hash_outside_the_tree(repo):
    before = repo.snapshot()
    token = repo.json("token", "add", "产品经理")["token"]
    assert repo.snapshot() == before
    stored = repo.read(".git/forge/state/tokens.json")
    assert token not in stored
    assert proof_of(token) not in stored  # which would do as a cookie
    (listed,) = repo.json("token", "list")["tokens"]
    assert listed.keys() == {"name", "created", "email"}
    assert "产品经理" in repo.forge("token", "list").out


def test_a_name_has_one_token(repo):
    token = repo.json("token", "add", "PM")["token"]
    assert repo.refused("token", "add", "pm")["code"] == "already-exists"
    assert repo.refused("token", "add", " ")["code"] == "bad-name"
    assert token not in str(repo.refused("token", "revoke", token))
    assert repo.json("token", "revoke", "PM")["name"] == "PM"
    assert repo.json("token", "list") == {"tokens": []}


def test_a_damaged_store_lets_nobody_in(repo):
    token = repo.json("token", "add", "PM")["token"]
    repo.write(".git/forge/state/tokens.json", f'{{"{proof_of(proof_of(token))}": 3}}')
    assert refusal(visit(repo, token).get("/api/v1/sessions")) == (401, "bad-token")


def test_a_pasted_token_is_not_recorded(talking):
    token = talking.json("token", "add", "PM")["token"]
    talking.workspace.say(f"Yours is {token}")
    assert talking.workspace.session().turns[-1].text == "Yours is [REDACTED]"
