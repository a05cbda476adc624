"""Short ways to write a node and to ask who did."""

from forge.model.session import Change
from forge.model.turn_data import TurnKind

NODE = "ontology/Architecture/auth.md"
BODY = ["# Auth", "Tokens are signed.", "Keys rotate weekly.", "Logins are logged.", "Admins need a second factor."]


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def save(repo, lines, path=NODE, session=None):
    """Save `lines` in the current Session, or in a new one with the title `session`. Gives the turn."""
    if session:
        repo.workspace.new_session(session)
    repo.write(path, text(lines))
    return repo.workspace.save().turn


def by_hand(repo, lines, author, path=NODE):
    return repo.commit(files={path: text(lines)}, author=author)


def names(repo, path=NODE):
    """Each line's turn, else its author, else None."""
    return [line.turn or line.author for line in repo.workspace.blame(path).lines]


def revisions(repo, path=NODE):
    return [revision.turn or revision.author for revision in repo.workspace.history(path).revisions]


def last(repo, path=NODE):
    """The last turn, and the authors of the hand edits since."""
    answer = repo.workspace.who_wrote(path)
    return answer.turn, [edit.author for edit in answer.edits_since]


def write_code(repo, files):
    """One turn that writes files outside the Ontology, as an agent's does."""

    def action(recording):
        recording.use_session()
        recording.add(TurnKind.CODE, "Wrote the code", changes=[Change(path, data) for path, data in files.items()])
        return recording.commit("code")

    return repo.workspace._client.write("code", action).turn
