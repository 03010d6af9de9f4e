"""Reads protocol buffers without their schema."""

from collections import defaultdict


def read_varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def fields(data):
    """By field number, its values in order: numbers, or bytes."""
    found, at = defaultdict(list), 0
    while at < len(data):
        tag, at = read_varint(data, at)
        value, at = read_varint(data, at)
        assert tag & 7 in (0, 2)
        if tag & 7 == 2:
            value, at = data[at : at + value], at + value
        found[tag >> 3].append(value)
    assert at == len(data)
    return found


def packed(data):
    values, at = [], 0
    while at < len(data):
        value, at = read_varint(data, at)
        values.append(value)
    return values
