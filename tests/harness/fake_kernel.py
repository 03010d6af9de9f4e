"""Sets up the machine that perch-fake-kernel believes in; see tests/fake_kernel/."""

import os
import struct

from harness.programs import Program

# Offsets of words in an attr.
CONFIG, READ_FORMAT, FLAGS, BRANCH_TYPES = 8, 32, 40, 72
ETM_TYPE = 8


class FakeMachine:
    def __init__(self, build, home, cpus=2):
        self.root, self.cpus, self.steps = home / "machine", cpus, []
        self.afterwards = ":"  # the workload's last shell command
        self.perch = Program(build / "perch-fake-kernel", home)
        self.put("sys/devices/system/cpu/online", f"0-{cpus - 1}")
        self.put("proc/sys/kernel/perf_event_paranoid", 2)
        self.put("proc/sys/kernel/perf_event_mlock_kb", 516)
        os.mkfifo(self.root / "done")

    def put(self, name, text, mode="w"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            print(text, file=file)

    def refuse(self, code, offset, mask):
        self.put("refusals", f"{code} {offset} {mask}", "a")

    def add_thread(self, pid, name):
        status = f"Name:\t{name}\nState:\tR\nTgid:\t{pid}\nPPid:\t1\nUid:\t0\t0\nVmSize:\t1 kB"
        self.put(f"proc/{pid}/status", status)
        (self.root / f"proc/{pid}/task/{pid}").mkdir(parents=True)

    def add_coresight(self, timestamp="config:28", cpus=None, **registers):
        """Cortex-A53 trace units, unless `registers` says otherwise."""
        files = {
            "type": ETM_TYPE,
            "format/preset": "config:0-3",
            "format/branch_broadcast": "config:8",
            "format/cycacc": "config:12",
            "format/contextid": "config:14",
            "format/contextid1": "config:14",
            "format/contextid2": "config:15",
            "format/timestamp": timestamp,
            "format/retstack": "config:29",
            "format/sinkid": "config2:0-31",
            "format/configid": "config2:32-63",
            "events/autofdo": "configid=0x5a0b7c1d",
            "sinks/tmc_etr0": "0xa0f3e1c2",
        }
        unit = {"trcidr0": 0x28000EA1, "trcidr1": 0x4100F403, "trcidr2": 0x488, "trcidr8": 0}
        for name, value in {**unit, "trcauthstatus": 0xCC, **registers}.items():
            folder = "trcidr/" if name in unit else "" if name == "ts_source" else "mgmt/"
            for cpu in cpus or range(self.cpus):
                files[f"cpu{cpu}/{folder}{name}"] = hex(value) if folder else value
        for name, text in files.items():
            self.put(f"sys/bus/event_source/devices/cs_etm/{name}", text)

    @staticmethod
    def event_id(event_type, cpu):
        return event_type * 1000 + cpu + 1

    def replay(self, cpu, data, is_aux=False):
        self.steps.append(struct.pack("=IIQ", cpu, is_aux, len(data)) + data)

    def run_record(self, *options):
        """Records, to perf.data, until everything has been replayed."""
        (self.root / "replay").write_bytes(b"".join(self.steps))
        workload = (
            ["sh", "-c", f'cat "$0"; {self.afterwards}', self.root / "done"]
            if self.steps
            else ["true"]
        )
        environment = {"FAKE_KERNEL": str(self.root)}
        return self.perch.run("record", "-B", *options, "--", *workload, env=environment)

    def record(self, *options):
        """Returns the messages of a run that must succeed."""
        result = self.run_record(*options)
        assert result.returncode == 0, result.stderr
        return result.stderr

    def refusal(self, *options):
        result = self.run_record(*options)
        assert result.returncode == 1, result.stderr
        return result.stderr

    def log(self):
        return (self.root / "log").read_text().splitlines()
