import pytest

from forge import ForgeError
from forge.hosts.settings import host_of


def table(host, kind, more=""):
    return f'[hosts."{host}"]\nkind = "{kind}"\ntoken_env = "OWN_TOKEN"\n{more}'


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    for name in ("OWN_TOKEN", "GH_TOKEN", "GITLAB_TOKEN"):
        monkeypatch.setenv(name, "value")


@pytest.mark.parametrize(
    "url, config, endpoint",
    [
        ("git@github.com:acme/app.git", "", "https://api.github.com/repos/acme/app/pulls"),
        ("https://x:pw@GitHub.com/acme/app/", "", "https://api.github.com/repos/acme/app/pulls"),
        ("ssh://git@ssh.github.com:443/acme/app", "", "https://api.github.com/repos/acme/app/pulls"),
        ("git@gitlab.com:a/b/c.git", "", "https://gitlab.com/api/v4/projects/a%2Fb%2Fc/merge_requests"),
        ("ssh://git@git.test:2222/a/b.git", table("git.test", "github"), "https://git.test/api/v3/repos/a/b/pulls"),
        ("https://acme.ghe.com/a/b", table("acme.ghe.com", "github"), "https://api.acme.ghe.com/repos/a/b/pulls"),
        (
            "https://git.test:3000/a/b",
            table("git.test:3000", "forgejo"),
            "https://git.test:3000/api/v1/repos/a/b/pulls",
        ),
        ("http://git.test/gitea/a/b.git", table("Git.Test", "Gitea"), "https://git.test/gitea/api/v1/repos/a/b/pulls"),
        ("http://[::1]:3000/a/b.git", table("[::1]", "gitea"), "http://[::1]:3000/api/v1/repos/a/b/pulls"),
        (
            "https://git.test/lab/a/b/c.git",
            table("git.test", "gitlab", 'api_url = "https://git.test/lab/api/v4/"'),
            "https://git.test/lab/api/v4/projects/a%2Fb%2Fc/merge_requests",
        ),
        (
            "work:a/b",
            table("work", "github", 'api_url = "https://api.github.com"'),
            "https://api.github.com/repos/a/b/pulls",
        ),
    ],
)
def test_a_remote_leads_to_its_endpoint(personal_config, url, config, endpoint):
    personal_config.write_text(config)
    host = host_of("origin", [url])
    assert host.api.url + (getattr(host, "pulls", None) or host.merge_requests) == endpoint


@pytest.mark.parametrize(
    "url, config, code, named",
    [
        ("/srv/git/app.git", "", "no-host", "folder"),
        ("C:/git/app.git", "", "no-host", "folder"),
        ("https://u:hunter2@git.test/a/b", "", "no-host", '[hosts."git.test"]'),
        ("https://github.com.git.test/a/b", "", "no-host", '[hosts."github.com.git.test"]'),
        ("git@github.com-work:a/b", "", "no-host", 'api_url = "https://api.github.com"'),
        ("git@gitlab-work:a/b", "", "no-host", 'api_url = "https://gitlab.com/api/v4"'),
        ("work:a/b", "", "no-host", "ssh alias"),
        ("git@git.test:a/b", table("git.test", "svn"), "bad-config", "kind"),
        ("git@git.test:a/b", '[hosts."git.test"]\nkind = "github"', "bad-config", "token_env"),
        ("git@github.com:a/b", f'[hosts."github.com"]\ntoken_env = "ghp_{"hunter2" * 5}"', "bad-config", "token_env"),
        ("git@git.test:a/b", table("git.test", "gitea", 'api_url = "git.test/api"'), "bad-config", "api_url"),
        ("git@github.com:a/b", '[hosts."github.com"]\ntoken_env = "UNSET"', "no-token", "UNSET"),
    ],
)
def test_what_is_missing_is_named(personal_config, url, config, code, named):
    personal_config.write_text(config)
    with pytest.raises(ForgeError) as refusal:
        host_of("origin", [url])
    assert (refusal.value.code, named in str(refusal.value)) == (code, True)
    assert "hunter2" not in str(refusal.value)
