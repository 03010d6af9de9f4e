"""Writes the corpus's first inputs, seed-*. From tests/: python3 -m fuzz.make_seeds"""

import io
import struct
import subprocess
import tarfile
import tempfile
from pathlib import Path

from harness import coresight
from harness.perfdata import ADDR, CALLCHAIN, KERNEL, RAW, READ, READ_GROUP, READ_ID, USUAL_FIELDS
from harness.perfdata import CONTEXT_DEFERRED, CONTEXT_USER, Event, Recording
from harness.binaries import Binary, branch, branch_event
from harness.programs import PROGRAMS
from harness.stacks import PID, REGS_USER, STACK_USER, RegisterRecording

CORPUS = Path(__file__).parent / "corpus"
A64_CODE = struct.pack(
    "<6I", 0xD503201F, 0x94000003, 0x54FFFFC1, 0x17FFFFFD, 0xD4000001, 0xD65F03C0
)
A32_CODE = struct.pack("<5I", 0xE320F000, 0xEB000001, 0x1AFFFFFC, 0xEAFFFFFB, 0xE12FFF1E)
ETM4_TRACE = coresight.SYNC + coresight.start(0x1000, PID) + coresight.timestamp(9)
ETM4_TRACE += b"\xf7\xf7\x95\x02\xf7\xdb\x06\x05\x95\x03\x07\x2d\x01\x90\xc3\x00\x05"
FORMAT = """name: probe\nID: 7\nformat:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n
\tfield:int number;\toffset:4;\tsize:4;\tsigned:1;
\tfield:u64 wide;\toffset:8;\tsize:8;\tsigned:0;
\tfield:u32 items[4];\toffset:16;\tsize:16;\tsigned:0;
\tfield:char name[8];\toffset:32;\tsize:8;\tsigned:0;
\tfield:__data_loc char[] path;\toffset:40;\tsize:4;\tsigned:0;\n
print fmt: """
PRINT_FORMATS = [
    '"%-5d %#llx %.3s %s %pS", REC->number, (REC->wide >> 3) / 5, '
    "REC->name, __get_str(path), REC->wide",
    '"%s %s", REC->number > 3 ? "a" : REC->name, __print_flags(REC->wide, "|", { 1 << 1, "B" })',
    '"%s %s", __print_hex(REC->name, 3), __print_array(REC->items, REC->items[1], 4)',
    '"%pI4 %*d %s", REC->items, 3, REC->number, __print_symbolic(REC->wide, { 5, "five" })',
]
RAW_DATA = struct.pack("<HHiQ4I8sI20x8s", 7, 0, 4, 5, 1, 2, 3, 4, b"name", 5 << 16 | 64, b"/tmp")
KALLSYMS = b"ffffffff81000000 T _text\nffffffff81000040 t idle\nffffffffc0000000 t probe\t[disk]\n"


def put(target, name, first, **files):
    parts = [first, *(key.encode() + b"\n" + data for key, data in files.items())]
    (CORPUS / target).mkdir(parents=True, exist_ok=True)
    (CORPUS / target / f"seed-{name}").write_bytes(b"\n==> ".join(parts))


def tracing_data(print_format):
    text, strings = (FORMAT + print_format + "\n").encode(), b'0x5 : "constant"\n'
    head = b"\x17\x08Dtracing0.6\0\0\x08" + struct.pack("<I", 4096)
    head += b"header_page\0" + bytes(8) + b"header_event\0" + bytes(8)
    head += struct.pack("<II5sIQ", 0, 1, b"test", 1, len(text))
    return head + text + struct.pack("<II", 0, len(strings)) + strings


def jitdump():
    records = [
        (2, struct.pack("<3QII", 0x5000, 1, 0x5000, 5, 0) + b"a.js\0"),
        (0, struct.pack("<II4Q", PID, PID, 0x5000, 0x5000, 8, 1) + b"f\0" + b"\x90" * 8),
        (1, struct.pack("<II5Q", PID, PID, 0x6000, 0x5000, 0x6000, 8, 1)),
    ]
    head = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)
    return head + b"".join(struct.pack("<IIQ", k, 16 + len(b), 1) + b for k, b in records)


def mixed_recording(order):
    fields = USUAL_FIELDS | ADDR | READ | CALLCHAIN
    events = [Event(fields=fields, read_format=READ_ID | READ_GROUP)]
    made = Recording([*events, Event("test:probe", 2, 7, USUAL_FIELDS | RAW)], order)
    made.features[1] = tracing_data(PRINT_FORMATS[0])
    made.comm(PID, "name", is_exec=True)
    made.mmap(-1, 2**64 - 2**31, 2**20, "[kernel.kallsyms]_text", mode=KERNEL)
    made.mmap(PID, 0x1000, 0x1000, f"/jit-{PID}.dump")
    made.fork(8, PID, 1)
    made.sample(8, 0x6001, 2, counters=[5], chain=[CONTEXT_USER, 0x6001, 0x1004])
    made.sample(PID, 2**64 - 2**31, 3, mode=KERNEL, counters=[9], chain=[CONTEXT_DEFERRED, 1])
    made.deferred_chain(PID, 1, [0x6002], 4)
    made.round()
    made.sample(PID, 0x6003, 5, event=1, tail=made.pack("I", 76) + RAW_DATA + bytes(4))
    made.exit(8, 6)
    return made


def tar(members):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(data, str):
                entry.type, entry.linkname, data = tarfile.SYMTYPE, data, b""
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue().rstrip(b"\0") + bytes(1024)


def recordings():
    dump = {f"jit-{PID}.dump": jitdump()}
    put("recording", "file", mixed_recording("<").as_file(), **dump)
    put("recording", "big-endian-pipe", mixed_recording(">").as_pipe(), **dump)
    made = mixed_recording("<")
    put("recording", "archive", tar({"perf.data": made.as_file()}))
    stream = subprocess.check_output(["zstd", "-c", "--no-check"], input=b"".join(made.records))
    made.records = []
    made.add(81, stream)
    put("recording", "compressed", made.as_file())


def traces(scratch):
    made = coresight.TracedRecording(coresight.CONTEXT_IDS | coresight.TIMESTAMPS, version=2)
    made.clock(1, 2, 3)
    made.mmap(PID, 0x1000, 0x1000, "/code", 0x100)
    made.trace_id(0, 0x10)
    made.switch_in(PID, 1)
    made.fragment(coresight.frames(0x10, ETM4_TRACE), 20, pid=PID)
    code = coresight.write_elf(scratch / "code", struct.unpack("<6I", A64_CODE)).read_bytes()
    put("recording", "coresight", made.as_file(), code=code)

    old_start = bytes(5) + b"\x80\x08"
    inputs = {
        "etm4": (0, 0, 0x840, A64_CODE, ETM4_TRACE),
        "ete-frames": (1, 1, 0x1840, A64_CODE, coresight.frames(0x10, ETM4_TRACE)),
        "dstream": (0, 2, 0x40, A64_CODE, b"\xff\xff\xff\x7f" + coresight.frames(0x10, ETM4_TRACE)),
        "etm3": (2, 0, 0, A32_CODE, old_start + b"\x21\x00\x10\x00\x00\x88\x05\x84"),
        "ptm": (3, 0, 0, A32_CODE, old_start + b"\x00\x10\x00\x00\x21\x88\x05\x84"),
    }
    for name, (protocol, layout, config, code, trace) in inputs.items():
        head = struct.pack("<BB4IH", protocol, layout, config, 0x28000EA1, 0x488, 0, len(code))
        put("coresight", name, head + code + trace)

    files = {
        "core.ini": b"[device]\nname=cpu\nclass=core\ntype=Cortex-A53\n"
        b"[dump]\nfile=code\naddress=0x1000\noffset=0\nlength=24",
        "etm.ini": b"[device]\nname=etm\nclass=trace_source\ntype=ETM4\n"
        b"[regs]\nTRCTRACEIDR(id:1)=16",
        "trace.ini": b"[trace_buffers]\nbuffers=b\n[b]\nname=etb\nfile=trace\nformat=coresight\n"
        b"[source_buffers]\netm=etb\n[core_trace_sources]\ncpu=etm",
    }
    index = b"[device_list]\na=core.ini\nb=etm.ini\n[trace]\nmetadata=trace.ini"
    put("snapshot", "etm4", index, **files, code=A64_CODE, trace=coresight.frames(16, ETM4_TRACE))


def compile_small(output, triple, *flags):
    command = [f"{triple}-gcc", "-O2", "-nostdlib", "-Wl,-N,-e,main,--build-id,--eh-frame-hdr"]
    command += ["-Wl,--no-warn-rwx-segments", f"-ffile-prefix-map={PROGRAMS}=."]
    other = output.with_suffix(".o")
    for more in ["-c", "-DOTHER_UNIT", "-o", other], [other, "-o", output]:
        subprocess.run([*command, *flags, "inlines.c", *more], cwd=PROGRAMS, check=True)
    return Binary(output, triple)


def binaries(scratch):
    kinds = {
        "x86_64-linux-gnu": (0x1FF, "-g", "-static"),
        "aarch64-linux-gnu": (
            2**33 - 1,
            "-gdwarf-4",
            "-static",
            "-fno-asynchronous-unwind-tables",
        ),
        "arm-linux-gnueabihf": (
            0xFFFF,
            "-static",
            "-funwind-tables",
            "-Wl,--unresolved-symbols=ignore-all",
        ),
        "riscv64-linux-gnu": (2**32 - 1, "-static"),
    }
    for triple, (mask, *flags) in kinds.items():
        arch = triple.split("-")[0]
        binary = compile_small(scratch / "program", triple, *flags)
        put("elf", arch, binary.path.read_bytes())
        event = branch_event()
        event.fields |= CALLCHAIN | REGS_USER | STACK_USER
        made = RegisterRecording([event], arch=arch, register_mask=mask, stack_size=64)
        main, leaf = binary["main"], binary["other_unit"]
        made.mmap(PID, main & ~0xFFF, 0x1000, "/program")
        for at in leaf + 4, main + 8:
            tail = made.registers([at] * 33, arch == "arm") + made.stack(
                made.words([main + 16] * 8)
            )
            made.sample(PID, at, branches=[branch(at, main), branch(main, leaf)], tail=tail)
        put("recording", arch, made.as_file(), program=binary.path.read_bytes())
    packed = compile_small(scratch / "packed", "s390x-linux-gnu", "-g", "-gz", "-static")
    put("elf", "big-endian-compressed", packed.path.read_bytes())
    flags = "-shared", "-fPIC", "-Wl,-z,max-page-size=16,-z,noseparate-code,-z,norelro"
    put("elf", "stubs", compile_small(scratch / "so", "x86_64-linux-gnu", *flags).path.read_bytes())


def small_inputs():
    put("symbol_text", "kallsyms", KALLSYMS)
    put("symbol_text", "jit-map", b"1000 20 first\r\n0x1010 0x8 _ZN1a1bEv\n1000 4 _RNvC1a1b")
    put("jitdump", "moved-code", jitdump())
    put("archive", "links", tar({"perf.data": b"x", "link": "n" * 120, "n" * 120 + "/file": b"y"}))
    put("unwind_program", "plt", bytes.fromhex("76088000 3f1a3b2a 332422 06 12 280100 96"))
    put("unwind_program", "exidx", bytes.fromhex("02 8408 b10f b281 01 c980 9b a8 b0"))
    for number, text in enumerate(PRINT_FORMATS):
        put("tracepoint", number, RAW_DATA + tracing_data(text))
    put(
        "event_syntax",
        "names",
        b"cycles:ppu,L1-dcache-load-misses,r1a8,sched:sched_*,mem:0x10/8:rw",
    )
    put("event_syntax", "groups", b"g{topdown-retiring,cpu_core/mem-loads,name='a,b'/P,slots}:SW")
    put("event_syntax", "terms", b"imc/reads,bank=3/,cs_etm/@sink/u,cs/period=5,call-graph=fp/")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        recordings()
        traces(Path(directory))
        binaries(Path(directory))
        small_inputs()
