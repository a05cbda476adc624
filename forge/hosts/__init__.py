"""Git hosts that take pull requests: GitHub, GitLab, and Gitea or Forgejo."""
