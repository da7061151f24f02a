"""What people call things in their data files, where shapes alone can't tell them apart."""

import re

PENALTY_NAMES = ("nu", "C", "v", "NU", "Nu", "c", "V", "mu")


def is_test_name(name: str) -> bool:
    return bool(re.search(r"test|valid|(_te|_ts|_tst|_val)$|^.te$", name, re.IGNORECASE))
