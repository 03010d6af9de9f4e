"""What `make install` puts in place works away from the source tree."""

import re
import subprocess

import pytest

from harness.profiles import Profile
from harness.programs import Program


@pytest.mark.first_build_only
def test_an_installed_tree_is_complete(build, tmp_path):
    stage = tmp_path / "stage"
    install = ["meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", stage]
    subprocess.run(install, check=True)
    [program] = stage.glob("**/bin/perch")
    perch, share = Program(program, tmp_path), program.parents[1] / "share"

    commands = re.findall(r"^  ([a-z][a-z-]+)  ", perch("help"), re.MULTILINE)
    assert "report" in commands
    pages = {"perch.1", *(f"perch-{command}.1" for command in commands)}
    assert {page.name for page in share.glob("man/man1/*")} == pages
    for completion in "bash-completion/*/perch", "zsh/*/_perch", "fish/*/perch.fish":
        assert "call-graph" in next(share.glob(completion)).read_text()

    profile = Profile(tmp_path)
    profile.add("main;lex")
    assert "lex" in profile.report(perch)
    perch("report", *profile.arguments(), "--html", "page.html")
    assert "<script" in (tmp_path / "page.html").read_text()
