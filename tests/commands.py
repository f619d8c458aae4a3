"""Running the command line, and a small KB to run it on."""

import json
import sys
from functools import cache

from typer.testing import CliRunner

import linkwright
from linkwright.cli.main import application

PROGRAM = [sys.executable, "-m", "linkwright"]
ROWS = [
    {"id": "Nokia", "name": "Nokia", "type": "organisation", "related": "Espoo", "weight": 900, "freebase": "/m/05b5c"},
    {"id": "Espoo", "name": "Espoo", "type": "place", "description": '=1+1, a "city" <b>', "freebase": "/m/02q2t"},
    {"id": "Helsinki", "name": "Helsinki", "type": "place", "aliases": "Helsingfors"},
    {"id": "Jean Sibelius", "name": "Jean Sibelius", "type": "person", "aliases": "Sibelius", "weight": 900},
    {"id": "Sibelius (software)", "name": "Sibelius", "type": "work", "description": "scorewriter", "weight": 5},
]


@cache
def small_kb(base):
    return linkwright.build(ROWS, base / "command-kb").path


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(application(), list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def records(text):
    return [json.loads(line) for line in text.split("\n") if line]


def write_records(path, items):
    path.write_text("".join(json.dumps(item) + "\n" for item in items))
    return path
