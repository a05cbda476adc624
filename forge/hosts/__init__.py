"""Git hosts that support pull requests: GitHub, GitLab, and Gitea or Forgejo."""
