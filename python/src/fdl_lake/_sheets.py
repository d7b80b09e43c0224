"""The methods of `Repo` that take a table to a file and back."""


class Sheets:
    location: str
