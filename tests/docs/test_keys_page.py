"""docs/keys.md and docs/limits.md say what the code's tables say."""

import re
import subprocess


def test_the_page_of_keys_is_current(root, build):
    fresh = subprocess.check_output([build / "tools/generate/generate", "keys"], text=True)
    assert (root / "docs/keys.md").read_text() == fresh, "run: generate keys > docs/keys.md"


def test_each_limit_is_stated(root):
    page = (root / "docs/limits.md").read_text()
    header = (root / "src/scenario/maxima.h").read_text()
    limits = re.findall(r"MRAC_MAX_\w+ = (\d+)", header)
    assert len(limits) > 10
    assert [value for value in limits if not re.search(rf"\b{int(value):,}\b", page)] == []
