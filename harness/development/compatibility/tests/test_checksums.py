"""What a release stored never changes."""

import hashlib
import unittest

from support import RELEASES


class Checksums(unittest.TestCase):
    maxDiff = None

    def test_no_stored_file_was_changed_added_or_removed(self) -> None:
        self.assertIn("0.1.0", [release.name for release in RELEASES])
        for release in RELEASES:
            with self.subTest(release.name):
                sums = release / "SHA256SUMS"
                present = {
                    f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(release)}"
                    for path in release.rglob("*")
                    if path.is_file() and path != sums
                }
                self.assertEqual(present, set(sums.read_text().splitlines()), "restore the files, and mend twinrun")
