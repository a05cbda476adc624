import random

import pytest

from forge.text.escaping import escape
from forge.text.redaction import MASK, redact, secret_lines
from tests.secrets import SECRETS
from tests.text.labelled_lines import GENERATORS, HARMLESS_LINES, SECRET_FORMS


@pytest.mark.parametrize(("line", "secret"), SECRETS.items())
def test_a_secret_is_masked_once_and_for_all_without_moving_lines(line, secret):
    text = f"密钥是{line}\nnext"
    masked = redact(text)
    assert secret not in masked
    assert MASK in masked
    assert masked.endswith("\nnext")
    assert masked.count("\n") == text.count("\n")
    assert redact(masked) == masked
    assert 1 in secret_lines(text)


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 and 123e4567-e89b-12d3-a456-426614174000",
        "The token: short-lived, and the password: required. 密码：至少八位",
        "a task-based, risk-adjusted plan with sk-learn-style-pipelines-everywhere",
        'api_key_env = "DEEPSEEK_API_KEY", MAX_TOKEN=4096, API_KEY=$KEY, TOKEN=<yours>',
        "git@example.com:team/repo.git, https://example.com:8443/a@b, postgres://user:${PASSWORD}@db/app",
        "Use Bearer authentication for everything",
    ],
)
def test_prose_hashes_and_placeholders_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("DB_PASS={} next", "opensesame"),
        ("SECRET_KEY_BASE={}", "0a1b2c3d4e5f"),
        ("API_KEY_PROD={}", "0a1b2c3d4e5f6a7b8c9d"),
        ("(DB_PASSWORD={}), USER=app", "Xy(9kLmnoP1"),
        ("DB_PASSWORD={},USER=app", "$uperS3cret9"),
        ("postgres://u:{}@h/db", "ab/cd9XyZ"),
        ("postgres://u:{}@h/db", "$uperS3cret9"),
        ('DB_PASSWORD="{}" and "more"', "corr horse battery9"),
        ("password: '{}'", "corr horse battery9"),
        ('token: "use password: {} now"', "hunter2"),
    ],
)
def test_the_whole_value_is_masked_and_nothing_else(line, secret):
    masked = line.format(MASK)
    assert redact(line.format(secret)) == masked
    assert redact(escape(masked)) == escape(masked)


@pytest.mark.parametrize(
    "text",
    [
        "password: argon2id. Or password: PBKDF2-HMAC-SHA256",
        "http://localhost:8080?to=a@b.com http://[::1]:80/a@b http://host:port/a@b file://C:/a@b",
        "set API_KEY=$API_KEY, TOKEN=$(cat x), SECRET=${S3_KEY}, PASSWORD=$s3_pw or `API_KEY=none`",
        "postgres://app:${DB_PW}@db, postgres://app:<password>@db, DB_PASSWORD=<password>, redis://:***@db",
        'BYPASS=always PWD=/home/app PASSWORD_FILE=/run/db1 PASSWORD_MIN_LENGTH=1024 API_KEY="your api key"',
    ],
)
def test_what_is_no_secret_stays_none_when_escaped(text):
    assert redact(text) == text
    assert redact(escape(text)) == escape(text)


def is_masked(template, value):
    """No eight characters of the value are left, and masking the result again changes nothing."""
    masked = redact(template.replace("<V>", value))
    assert redact(masked) == masked
    pieces = (value[start : start + 8] for start in range(max(len(value) - 7, 1)))
    return not any(piece in masked and piece not in template for piece in pieces)


@pytest.mark.parametrize("seed", range(10))
def test_the_labelled_secret_forms_are_masked(seed):
    chance = random.Random(seed)
    missed = [template for template, kind in SECRET_FORMS if not is_masked(template, GENERATORS[kind](chance))]
    assert (len(SECRET_FORMS), len(missed) <= 1) == (100, True), missed


def test_the_labelled_harmless_lines_are_left_alone():
    assert len(HARMLESS_LINES) == 100
    assert [line for line in HARMLESS_LINES if (redact(line), redact(escape(line))) != (line, escape(line))] == []


def test_a_labelled_secret_reaches_neither_the_session_nor_the_commit_message(talking):
    talking.workspace.say("Use `spring.datasource.password=walnutharbor` for now")
    assert "walnutharbor" not in talking.git("log", "--patch")


def test_a_secret_that_is_allowed_into_a_node_stays_out_of_its_diffs_and_keeps_its_turn(talking):
    talking.write("ontology/Risk/db.md", "# Database\n\nUid=app;Pwd=walnutharbor;\n")
    assert talking.refused("save")["code"] == "secret"
    first = talking.workspace.save(allow_secrets=True).turn
    second = talking.workspace.write_node("db", section="Backups", text="Nightly.").turn
    assert "walnutharbor" not in talking.read(talking.workspace.session().path)
    assert [line.turn for line in talking.workspace.blame("db").lines] == [first] * 3 + [second] * 4


def test_code_and_settings_that_look_like_credentials_are_saved_as_they_are(talking):
    lines = ["privateKey: Ed25519PrivateKey", "token = generateOAuth2AccessToken(user)", "FIRST_PASS=lint"]
    talking.write("ontology/Risk/keys.md", "\n".join(lines))
    talking.workspace.save()
    assert MASK not in talking.git("log", "--patch")


@pytest.mark.parametrize("value", ["!Passw0rd", "Tr0ub4dor(3)x", "Summer2024_here", "/k3j4h5g6f7d8s9a0q1w2e3r4"])
def test_a_password_that_resembles_code_or_a_placeholder_is_still_masked(value):
    assert redact(f"DB_PASSWORD={value} and password: '{value}'") == f"DB_PASSWORD={MASK} and password: '{MASK}'"


@pytest.mark.parametrize("line", ["passwd=None):", "password = await prompt()", "password = Mgr.find_password(self,"])
def test_a_fragment_of_code_is_left_alone(line):
    assert redact(line) == line
