/*
 * CoreSight frames and packets. An input is a byte each for the protocol and the buffer's format,
 * four registers, the size of the code at CODE_ADDRESS, that code, and the trace of source 0x10.
 */
#include "fuzz/support/folder.h"

#define CODE_ADDRESS "0x1000"

static const char *const protocols[] = {"ETM4", "ETE", "ETM3", "PTM"};
static const char *const formats[] = {"source_data", "coresight", "dstream_coresight"};
static const char *const command_lines[] = {
    "script --itrace=i1ibe",
    "script --itrace=i7ig4l4",
    "script --call-ret-trace",
    "report --stdio",
    "branches",
    "script -D",
};

const unsigned fuzz_variant_count = ARRAY_COUNT(command_lines);

void fuzz_one(struct span input, unsigned variant)
{
    struct cursor in = cursor_over(input, HOST_IS_BIG_ENDIAN);
    const char *protocol = protocols[cursor_u8(&in) % ARRAY_COUNT(protocols)];
    const char *format = formats[cursor_u8(&in) % ARRAY_COUNT(formats)];
    uint32_t config = cursor_u32(&in), idr0 = cursor_u32(&in), idr2 = cursor_u32(&in),
             idr8 = cursor_u32(&in);
    folder_reset();
    folder_put("code", cursor_take(&in, cursor_u16(&in)));
    folder_put("trace", cursor_take(&in, cursor_remaining(&in)));
    folder_put_text(
        "snapshot.ini",
        "[device_list]\na=core.ini\nb=snapshot.ini\n[trace]\nmetadata=snapshot.ini\n"
        "[trace_buffers]\nbuffers=b\n[b]\nfile=trace\nformat=%s\n[core_trace_sources]\ncpu=etm\n"
        "[device]\nname=etm\nclass=trace_source\ntype=%s\n[regs]\nTRCTRACEIDR=16\n"
        "TRCCONFIGR=%u\nETMCR=%u\nTRCIDR0=%u\nETMIDR=%u\nTRCIDR2=%u\nETMCCER=%u\nTRCIDR8=%u\n",
        format, protocol, config, config, idr0, idr0, idr2, idr2, idr8);
    folder_put_text("core.ini",
                    "[device]\nname=cpu\nclass=core\n[dump]\nfile=code\naddress=" CODE_ADDRESS);
    folder_run("%s -i . --jobs 1", command_lines[variant]);
}
