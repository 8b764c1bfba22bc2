"""The library's pipelines, called as a user's own file would."""
