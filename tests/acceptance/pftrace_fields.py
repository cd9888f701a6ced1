"""The field numbers of the Perfetto messages that traceconv writes."""

from enum import IntEnum


class Packet(IntEnum):
    FTRACE = 1
    CLOCK_SNAPSHOT = 6
    TIMESTAMP = 8
    SEQUENCE = 10
    TRACK_EVENT = 11
    INTERNED = 12
    FLAGS = 13
    CLOCK_ID = 58
    DEFAULTS = 59
    TRACK_DESCRIPTOR = 60
    PERF_SAMPLE = 66


class Track(IntEnum):
    UUID = 1
    NAME = 2
    PROCESS = 3
    THREAD = 4
    PARENT = 5
    COUNTER = 8
    DESCRIPTION = 14


class Owner(IntEnum):
    """A process or thread descriptor."""

    PID = 1
    TID = 2
    THREAD_NAME = 5
    PROCESS_NAME = 6


class Event(IntEnum):
    CATEGORY_IID = 3
    ANNOTATION = 4
    TYPE = 9
    NAME_IID = 10
    TRACK = 11
    LOG = 21
    CATEGORY = 22
    NAME = 23
    COUNTER = 30
    DOUBLE_COUNTER = 44
    FLOW = 47
    TERMINATING_FLOW = 48


class EventType(IntEnum):
    BEGIN = 1
    END = 2
    INSTANT = 3
    COUNTER = 4


class Annotation(IntEnum):
    NAME_IID = 1
    BOOL = 2
    UINT = 3
    INT = 4
    DOUBLE = 5
    STRING = 6
    POINTER = 7
    NAME = 10
    STRING_IID = 17


class Table(IntEnum):
    """The fields of InternedData."""

    CATEGORY = 1
    NAME = 2
    ANNOTATION_NAME = 3
    FRAME = 6
    CALLSTACK = 7
    MAPPING_PATH = 17
    MAPPING = 19
    LOG_BODY = 20
    STRING_VALUE = 29


class Interned(IntEnum):
    """The entries of those tables."""

    IID = 1
    TEXT = 2
    CALLSTACK_FRAME = 2
    FRAME_MAPPING = 3
    FRAME_ADDRESS = 4
    MAPPING_PATH = 7


class Clock(IntEnum):
    ID = 1
    TIMESTAMP = 2
    IS_INCREMENTAL = 3


class Ftrace(IntEnum):
    """A bundle, and each event in it."""

    CPU = 1
    EVENT = 2
    TIMESTAMP = 1
    SWITCH = 4
    WAKING = 20


class Sched(IntEnum):
    """sched_waking and sched_switch."""

    WOKEN_TID = 2
    PREVIOUS_TID = 2
    NEXT_TID = 6


class PerfSample(IntEnum):
    PID = 2
    TID = 3
    CALLSTACK = 4
