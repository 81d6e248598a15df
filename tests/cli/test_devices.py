"""Checks `tilefft devices` against the system's own tools, `tilefft cache` and `tune`."""

import json
import os
import shutil
import subprocess
import unittest
from typing import Any
from unittest import mock

from command import CommandTest


def output_of(*command: str) -> str:
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.check_output(command, text=True, env=environment)


class Devices(CommandTest):
    def listed(self, prefix: str) -> list[dict[str, Any]]:
        devices = json.loads(self.succeed("devices", "--all", "--json"))
        return [device for device in devices if device["id"].startswith(prefix)]

    def test_every_form_lists_every_device(self) -> None:
        table, details = self.succeed("devices"), self.succeed("devices", "--all")
        devices = self.listed("")
        self.assertEqual(sum(device["is_default"] for device in devices), 1)
        for device in devices:
            self.assertIn(device["name"], table)
            for query in device.keys() - {"id", "is_default"}:
                self.assertIn(f"  {query} ", details)

    def test_the_environment_chooses_the_default(self) -> None:
        last = self.listed("")[-1]["id"]
        with mock.patch.dict(os.environ, TILEFFT_DEVICE=last):
            self.assertTrue(self.listed(last)[0]["is_default"])
        with mock.patch.dict(os.environ, TILEFFT_DEVICE="gpu"):
            self.refuse("TILEFFT_DEVICE", "devices")

    def test_the_log_is_silent_until_asked_for(self) -> None:
        self.assertEqual(self.call("plan", "64", "--device", "cpu").stderr, "")
        with mock.patch.dict(os.environ, TILEFFT_LOG="1"):
            self.assertIn("plan cache: miss", self.call("plan", "64", "--device", "cpu").stderr)

    def test_the_cpu_agrees_with_lscpu(self) -> None:
        (cpu,) = self.listed("cpu")
        lines = (line.partition(":") for line in output_of("lscpu").splitlines())
        theirs = {name.strip(): value.strip() for name, _, value in lines}
        self.assertEqual(cpu["architecture"], theirs["Architecture"])
        self.assertEqual(cpu["extensions"], theirs["Flags"].split())
        self.assertEqual(cpu["compute_units"], int(output_of("getconf", "_NPROCESSORS_ONLN")))
        if cpu["architecture"] == "x86_64":
            self.assertEqual(cpu["vendor"], theirs["Vendor ID"])
            self.assertEqual(cpu["name"].strip(), theirs["Model name"])
        if "cache_bytes" in cpu:
            sizes = output_of("lscpu", "--bytes", "--caches=ONE-SIZE").split()
            self.assertEqual(cpu["cache_bytes"], int(sizes[-1]))

    def test_opencl_agrees_with_clinfo(self) -> None:
        device = self.listed("opencl:0")[0]
        theirs: dict[str, str] = {}
        for line in output_of("clinfo", "--raw").splitlines():
            _, name, value = [*line.split(maxsplit=2), "", "", ""][:3]
            theirs.setdefault(name, value.strip())
        same = {
            "name": "NAME",
            "vendor": "VENDOR",
            "compute_units": "MAX_COMPUTE_UNITS",
            "max_work_group_size": "MAX_WORK_GROUP_SIZE",
            "native_vector_width_int8": "NATIVE_VECTOR_WIDTH_CHAR",
            "preferred_vector_width_double": "PREFERRED_VECTOR_WIDTH_DOUBLE",
            "local_memory_bytes": "LOCAL_MEM_SIZE",
            "constant_memory_bytes": "MAX_CONSTANT_BUFFER_SIZE",
            "cache_bytes": "GLOBAL_MEM_CACHE_SIZE",
            "cache_line_bytes": "GLOBAL_MEM_CACHELINE_SIZE",
            "max_allocation_bytes": "MAX_MEM_ALLOC_SIZE",
            "timer_resolution_nanoseconds": "PROFILING_TIMER_RESOLUTION",
        }
        for query, name in same.items():
            self.assertEqual(str(device.get(query, 0)).strip(), theirs[f"CL_DEVICE_{name}"], query)
        self.assertEqual(device["vendor_id"], int(theirs["CL_DEVICE_VENDOR_ID"], 16))
        self.assertEqual(device["extensions"], theirs["CL_DEVICE_EXTENSIONS"].split())
        self.assertEqual(
            8 * device["alignment_bytes"], int(theirs["CL_DEVICE_MEM_BASE_ADDR_ALIGN"])
        )

    @unittest.skipUnless(shutil.which("nvidia-smi"), "there is no NVIDIA driver")
    def test_cuda_agrees_with_nvidia_smi(self) -> None:
        fields = "name,pci.bus_id,driver_version,compute_cap,memory.total"
        devices = self.listed("cuda")
        self.assertTrue(devices)
        for device in devices:
            which = f"--id=GPU-{device['uuid']}"
            line = output_of("nvidia-smi", which, f"--query-gpu={fields}", "--format=csv,nounits")
            name, address, driver, capability, mebibytes = line.splitlines()[1].split(", ")
            self.assertEqual(device["name"], name)
            self.assertEqual(device["pci_address"], address.lower()[-12:])
            self.assertEqual(device.get("driver_version", driver), driver)
            self.assertEqual(device["architecture"], "sm_" + capability.replace(".", ""))
            # The driver keeps a little for itself.
            self.assertAlmostEqual(device["global_memory_bytes"] / 2**20 / int(mebibytes), 1, 1)


class Cache(CommandTest):
    def test_clear_removes_only_kernels(self) -> None:
        kernels = self.folder / "kernels"
        with mock.patch.dict(os.environ, TILEFFT_CACHE_DIR=str(self.folder)):
            self.assertIn("Removed 0 entries", self.succeed("cache", "clear"))
            self.assertFalse(kernels.exists())
            kernels.mkdir(0o700)
            (kernels / "0123456789abcdef.tilefft-kernel").write_text("12345")
            (kernels / "notes.txt").write_text("mine")
            self.assertRegex(self.succeed("cache", "info"), r"entries: +1\nbytes: +5 of")
            self.assertIn("Removed 1 entry", self.succeed("cache", "clear"))
            self.assertEqual([file.name for file in kernels.iterdir()], ["notes.txt"])

            kernels.chmod(0o777)
            self.assertIn("another user", self.succeed("cache", "info"))
            self.refuse("another user", "cache", "clear")
        self.refuse("subcommand", "cache")


class Tune(CommandTest):
    def test_a_later_plan_is_the_saved_one(self) -> None:
        file = self.folder / "tunings.txt"
        transform = ("3", "--batch", "2", "--device", "opencl")
        with mock.patch.dict(os.environ, TILEFFT_TUNINGS=str(file)):
            self.refuse("nothing to tune", "tune", "3", "--device", "cpu")
            self.assertFalse(file.exists())
            tuned = self.succeed("tune", *transform)
            self.assertIn("\tcut launch", file.read_text())
            self.assertIn(self.succeed("plan", *transform), tuned)
        with mock.patch.dict(os.environ, TILEFFT_TUNINGS="off"):
            self.refuse("TILEFFT_TUNINGS", "tune", *transform)


if __name__ == "__main__":
    unittest.main()
