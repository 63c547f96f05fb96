"""Writes tests/fixtures again: scripts/reference tests/reference/make_fixtures.py"""

import classical
import tiny_models
from common import ROOT

if __name__ == "__main__":
    classical.write_all(ROOT / "tests/fixtures")
    tiny_models.write_all(ROOT / "tests/fixtures")
