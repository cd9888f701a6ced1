"""The field numbers of the Perfetto messages that traceconv reads and writes."""

from enum import IntEnum


class Packet(IntEnum):
    FTRACE = 1
    CLOCK_SNAPSHOT = 6
    TIMESTAMP = 8
    SEQUENCE = 10
    TRACK_EVENT = 11
    INTERNED = 12
    FLAGS = 13
    OLD_STATE_CLEARED = 41
    OLD_PROCESS = 43
    OLD_THREAD = 44
    DEFLATED = 50
    CLOCK_ID = 58
    DEFAULTS = 59
    TRACK_DESCRIPTOR = 60
    PERF_SAMPLE = 66
    TASK_STATE = 117
    STACK_SAMPLE = 135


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
    REFERENCE_TIME_US = 6


class Counter(IntEnum):
    TYPE = 1
    MULTIPLIER = 4
    IS_INCREMENTAL = 5


class Event(IntEnum):
    DELTA_TIME_US = 1
    CATEGORY_IID = 3
    ANNOTATION = 4
    LEGACY = 6
    TYPE = 9
    NAME_IID = 10
    TRACK = 11
    EXTRA_COUNTER = 12
    TIME_US = 16
    LOG = 21
    CATEGORY = 22
    NAME = 23
    COUNTER = 30
    EXTRA_COUNTER_TRACK = 31
    OLD_FLOW = 36
    OLD_TERMINATING_FLOW = 42
    DOUBLE_COUNTER = 44
    FLOW = 47
    TERMINATING_FLOW = 48


class Legacy(IntEnum):
    NAME_IID = 1
    PHASE = 2
    DURATION_US = 3
    UNSCOPED_ID = 6
    ID_SCOPE = 7
    BIND_ID = 8
    LOCAL_ID = 10
    GLOBAL_ID = 11
    BINDS_TO_ENCLOSING = 12
    FLOW_DIRECTION = 13
    INSTANT_SCOPE = 14
    PID = 18
    TID = 19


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
    OLD_NESTED = 8
    JSON = 9
    NAME = 10
    ENTRY = 11
    ELEMENT = 12
    STRING_IID = 17


class OldNested(IntEnum):
    KIND = 1
    KEY = 2
    ENTRY = 3
    ELEMENT = 4
    INT = 5
    DOUBLE = 6
    BOOL = 7
    STRING = 8


class Table(IntEnum):
    """The fields of InternedData."""

    CATEGORY = 1
    NAME = 2
    ANNOTATION_NAME = 3
    FUNCTION_NAME = 5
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
    FRAME_FUNCTION = 2
    FRAME_MAPPING = 3
    FRAME_ADDRESS = 4
    MAPPING_PATH = 7


class Clock(IntEnum):
    ID = 1
    TIMESTAMP = 2
    IS_INCREMENTAL = 3
    UNIT = 4


class Ftrace(IntEnum):
    """A bundle, and each event in it."""

    CPU = 1
    EVENT = 2
    COMPACT = 4
    TIMESTAMP = 1
    SWITCH = 4
    CPU_FREQUENCY = 11
    CPU_IDLE = 13
    WAKEUP = 17
    WAKING = 20


class Compact(IntEnum):
    """The packed columns of compact scheduling."""

    SWITCH_TIME = 1
    NEXT_TID = 3
    WAKING_TIME = 7
    WOKEN_TID = 8


class Sched(IntEnum):
    """sched_waking and sched_switch."""

    WOKEN_TID = 2
    PREVIOUS_TID = 2
    NEXT_TID = 6


class CpuState(IntEnum):
    """cpu_frequency and cpu_idle."""

    VALUE = 1
    CPU = 2


class TaskState(IntEnum):
    CPU = 1
    TID = 3
    STATE = 4


class StackSample(IntEnum):
    """A sample, its task, and its inline stack."""

    TASK = 1
    STACK = 5
    PID = 2
    TID = 3
    FRAME = 1
    FUNCTION = 1


class PerfSample(IntEnum):
    PID = 2
    TID = 3
    CALLSTACK = 4
