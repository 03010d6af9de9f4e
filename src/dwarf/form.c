#include "dwarf/form.h"

unsigned form_size(unsigned form, struct encoding encoding)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return encoding.address_size;
    case DW_FORM_ref_addr:
        return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return encoding.offset_size;
    default:
        return FORM_SIZE_VARIES;
    }
}

static uint64_t read_fixed(struct cursor *cursor, unsigned size)
{
    if (size == 3) {
        uint64_t first = cursor_u8(cursor), rest = cursor_u16(cursor);
        return cursor->swap != HOST_IS_BIG_ENDIAN ? first << 16 | rest : rest << 8 | first;
    }
    if (size == 0 || size == 16) {
        cursor_skip(cursor, size);
        return 0;
    }
    return cursor_sized(cursor, size);
}

struct attribute_value form_read(struct cursor *cursor, unsigned form, struct encoding encoding)
{
    while (form == DW_FORM_indirect)
        form = (uint16_t)cursor_uleb128(cursor);
    struct attribute_value value = {.form = (uint16_t)form};
    switch (form) {
    case DW_FORM_exprloc:
    case DW_FORM_block:
        cursor_skip(cursor, cursor_short_uleb128(cursor));
        break;
    case DW_FORM_block1:
        cursor_skip(cursor, cursor_u8(cursor));
        break;
    case DW_FORM_block2:
        cursor_skip(cursor, cursor_u16(cursor));
        break;
    case DW_FORM_block4:
        cursor_skip(cursor, cursor_u32(cursor));
        break;
    case DW_FORM_string:
        value.text = cursor_text(cursor);
        break;
    case DW_FORM_sdata:
        value.number = (uint64_t)cursor_sleb128(cursor);
        break;
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        value.number = cursor_short_uleb128(cursor);
        break;
    default:
        value.number = read_fixed(cursor, form_size(form, encoding));
    }
    return value;
}
