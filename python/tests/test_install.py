"""What the wheel promises about the systems that it runs on, and where it finds DuckDB's extensions."""

import importlib.metadata
import importlib.resources
import platform
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import fdl_lake as fdl

UNSIGNED = "SELECT current_setting('allow_unsigned_extensions')"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has manylinux tags")
def test_the_manylinux_tag_holds():
    from elftools.elf.elffile import ELFFile

    wheel = importlib.metadata.distribution("fdl-lake")
    glibc = int(re.search(rf"Tag: py3-none-manylinux_2_(\d+)_{platform.machine()}", wheel.read_text("WHEEL"))[1])
    needed, versions = set(), set()
    for file in wheel.files:
        with file.locate().open("rb") as stream:
            if stream.read(4) == b"\x7fELF":
                elf = ELFFile(stream)
                needed |= {tag.needed for tag in elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")}
                versions |= set(re.findall(rb"GLIBC_2\.(\d+)", elf.get_section_by_name(".dynstr").data()))

    assert max(map(int, versions)) <= glibc
    from_the_system = {name.partition(".so")[0] for name in needed - {file.name for file in wheel.files}}
    everywhere = {"libc", "libdl", "libgcc_s", "libm", "libpthread", "librt", "libstdc++", "libz"}
    assert from_the_system <= everywhere | {"ld-linux-x86-64", "ld-linux-aarch64"}


def test_the_wheel_admits_only_the_duckdb_that_these_tests_run():
    assert f"duckdb=={duckdb.__version__}" in importlib.metadata.requires("fdl-lake")


def test_the_offline_extra_serves_both_duckdbs_with_signed_extensions(repo):
    assert repo.read().sql(UNSIGNED).fetchone() == (False,)
    loaded = "SELECT count(*) FROM towns, duckdb_extensions() WHERE extension_name = 'ducklake' AND NOT installed"
    assert subprocess.check_output(["fdl", "sql", repo.location, "--csv", loaded], text=True).split()[-1] == "2"


def test_an_extension_folder_serves_two_versions(repo, monkeypatch):
    version, system = duckdb.sql("SELECT version(), platform FROM pragma_platform()").fetchone()
    file = "ducklake.duckdb_extension"
    for folder in (f"{version}/{system}", f"v1.4.0/{system}"):
        Path("extensions", folder).mkdir(parents=True)
    signed = importlib.resources.files("duckdb_extension_ducklake") / "extensions" / version / file
    Path("extensions", version, system, file).symlink_to(signed)
    for other in (f"v1.4.0/{system}/{file}", file):
        Path("extensions", other).write_text("For another DuckDB")
    monkeypatch.setenv("FDL_EXTENSION_DIR", "extensions")

    assert fdl.open(repo.location).read().sql("SELECT count(*) FROM towns").fetchone() == (2,)
    assert "Ghent" in subprocess.check_output(["fdl", "sql", repo.location, "FROM towns"], encoding="utf-8")
