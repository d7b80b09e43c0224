"""Builds the `jre` archive, puts it in the wheel, and tags the wheel with the systems that can run it."""

import importlib.resources
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MACOS_TAGS = {"macos-x64": "macosx_11_0_x86_64", "macos-arm64": "macosx_11_0_arm64"}
# Each platform's processor, as a wheel's tag and an ELF header name it.
LINUX_PROCESSORS = {"linux-x64": ("x86_64", "EM_X86_64"), "linux-arm64": ("aarch64", "EM_AARCH64")}


class RuntimeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package = Path(self.root).parent / "scripts/package"
        archive = subprocess.run([package, "jre"], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
        self.unpacked = Path(tempfile.mkdtemp())
        subprocess.run(["tar", "-xzf", archive, "-C", self.unpacked], check=True)
        (runtime,) = self.unpacked.iterdir()
        platform = Path(archive).name.removeprefix(f"{runtime.name}-").removesuffix("-jre.tar.gz")
        tag = MACOS_TAGS.get(platform) or linux_tag(runtime, *LINUX_PROCESSORS[platform])
        build_data["force_include"][str(runtime)] = "fdl_lake/runtime"
        build_data["tag"] = f"py3-none-{tag}"
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.unpacked)


def linux_tag(runtime: Path, processor: str, machine: str) -> str:
    """The oldest manylinux that has all that the runtime needs, or plain `linux`, which promises nothing.

    Only auditwheel's table is used. Its command would miss libjvm.so, which Java loads before the libraries that need
    it, and would rename libraries that Java finds by name.
    """
    libraries, versions = needs(runtime, machine)
    table = importlib.resources.files("auditwheel") / "policy" / "manylinux-policy.json"
    for policy in sorted(json.loads(table.read_text()), key=lambda policy: -policy["priority"]):
        families = policy["symbol_versions"].get(processor, {})
        offered = {f"{family}_{number}" for family, numbers in families.items() for number in numbers}
        if families and libraries <= set(policy["lib_whitelist"]) and versions <= offered:
            return f"{policy['name']}_{processor}"
    return f"linux_{processor}"


def needs(runtime: Path, machine: str) -> tuple[set[str], set[str]]:
    """The libraries and symbol versions that the runtime's ELF files for this processor need from the system."""
    from elftools.elf.dynamic import DynamicSection
    from elftools.elf.elffile import ELFFile
    from elftools.elf.gnuversions import GNUVerNeedSection

    files = [file for file in runtime.rglob("*") if file.is_file()]
    shipped = {file.name for file in files}
    libraries: set[str] = set()
    versions: set[str] = set()
    for file in files:
        with file.open("rb") as stream:
            if stream.read(4) != b"\x7fELF" or (elf := ELFFile(stream))["e_machine"] != machine:
                continue
            for section in elf.iter_sections():
                if isinstance(section, DynamicSection):
                    libraries |= {tag.needed for tag in section.iter_tags("DT_NEEDED")}  # type: ignore[attr-defined]
                elif isinstance(section, GNUVerNeedSection):
                    for library, needed in section.iter_versions():
                        if library.name not in shipped:
                            versions |= {version.name for version in needed}
    # The dynamic loader is part of every glibc, and the table does not list it.
    return {name for name in libraries - shipped if not name.startswith("ld-linux")}, versions
