/* The names and numbers are those of Perfetto's track_event.proto and Chromium's extensions. */
#include "parser/perfetto/chrome_schema.h"

#define ENUM(array) .type = PFTRACE_ENUM, .names = (array), .count = TC_COUNT_OF(array)
#define MESSAGE(array) .type = PFTRACE_MESSAGE, .fields = (array), .count = TC_COUNT_OF(array)

/* clang-format off */
static const char *const message_class_names[] = {
    "CLASS_UNSPECIFIED", "CLASS_AUTOMATION", "CLASS_FRAME", "CLASS_PAGE", "CLASS_VIEW",
    "CLASS_WIDGET", "CLASS_INPUT", "CLASS_TEST", "CLASS_WORKER", "CLASS_NACL", "CLASS_GPU_CHANNEL",
    "CLASS_MEDIA", "CLASS_PPAPI", "CLASS_CHROME", "CLASS_DRAG", "CLASS_PRINT", "CLASS_EXTENSION",
    "CLASS_TEXT_INPUT_CLIENT", "CLASS_BLINK_TEST", "CLASS_ACCESSIBILITY", "CLASS_PRERENDER",
    "CLASS_CHROMOTING", "CLASS_BROWSER_PLUGIN", "CLASS_ANDROID_WEB_VIEW", "CLASS_NACL_HOST",
    "CLASS_ENCRYPTED_MEDIA", "CLASS_CAST", "CLASS_GIN_JAVA_BRIDGE", "CLASS_CHROME_UTILITY_PRINTING",
    "CLASS_OZONE_GPU", "CLASS_WEB_TEST", "CLASS_NETWORK_HINTS", "CLASS_EXTENSIONS_GUEST_VIEW",
    "CLASS_GUEST_VIEW", "CLASS_MEDIA_PLAYER_DELEGATE", "CLASS_EXTENSION_WORKER",
    "CLASS_SUBRESOURCE_FILTER", "CLASS_UNFREEZABLE_FRAME",
};
static const char *const latency_info_step_names[] = {
    "STEP_UNSPECIFIED", "STEP_HANDLE_INPUT_EVENT_MAIN_COMMIT", "STEP_MAIN_THREAD_SCROLL_UPDATE",
    "STEP_SEND_INPUT_EVENT_UI", "STEP_HANDLE_INPUT_EVENT_MAIN", "STEP_HANDLE_INPUT_EVENT_IMPL",
    "STEP_SWAP_BUFFERS", "STEP_DRAW_AND_SWAP", "STEP_DID_HANDLE_INPUT_AND_OVERSCROLL",
    "STEP_HANDLED_INPUT_EVENT_MAIN_OR_IMPL", "STEP_HANDLED_INPUT_EVENT_IMPL",
    "STEP_FINISHED_SWAP_BUFFERS",
};
static const char *const latency_component_type_names[] = {
    "COMPONENT_UNSPECIFIED", "COMPONENT_INPUT_EVENT_LATENCY_BEGIN_RWH",
    "COMPONENT_INPUT_EVENT_LATENCY_SCROLL_UPDATE_ORIGINAL",
    "COMPONENT_INPUT_EVENT_LATENCY_FIRST_SCROLL_UPDATE_ORIGINAL",
    "COMPONENT_INPUT_EVENT_LATENCY_ORIGINAL", "COMPONENT_INPUT_EVENT_LATENCY_UI",
    "COMPONENT_INPUT_EVENT_LATENCY_RENDERER_MAIN",
    "COMPONENT_INPUT_EVENT_LATENCY_RENDERING_SCHEDULED_MAIN",
    "COMPONENT_INPUT_EVENT_LATENCY_RENDERING_SCHEDULED_IMPL",
    "COMPONENT_INPUT_EVENT_LATENCY_SCROLL_UPDATE_LAST_EVENT",
    "COMPONENT_INPUT_EVENT_LATENCY_ACK_RWH", "COMPONENT_INPUT_EVENT_LATENCY_RENDERER_SWAP",
    "COMPONENT_DISPLAY_COMPOSITOR_RECEIVED_FRAME", "COMPONENT_INPUT_EVENT_GPU_SWAP_BUFFER",
    "COMPONENT_INPUT_EVENT_LATENCY_FRAME_SWAP",
};
static const char *const input_type_names[] = {
    "UNSPECIFIED_OR_OTHER", "TOUCH_MOVED", "GESTURE_SCROLL_BEGIN", "GESTURE_SCROLL_UPDATE",
    "GESTURE_SCROLL_END", "GESTURE_TAP", "GESTURE_TAP_CANCEL",
};
static const char *const frame_reporter_state_names[] = {
    "STATE_NO_UPDATE_DESIRED", "STATE_PRESENTED_ALL", "STATE_PRESENTED_PARTIAL", "STATE_DROPPED",
};
static const char *const frame_drop_reason_names[] = {
    "REASON_UNSPECIFIED", "REASON_DISPLAY_COMPOSITOR", "REASON_MAIN_THREAD",
    "REASON_CLIENT_COMPOSITOR",
};
static const char *const scroll_state_names[] = {
    "SCROLL_NONE", "SCROLL_MAIN_THREAD", "SCROLL_COMPOSITOR_THREAD", "SCROLL_RASTER",
    "SCROLL_UNKNOWN",
};
static const char *const frame_reporter_frame_type_names[] = {
    "FORKED", "BACKFILL",
};
static const char *const application_state_names[] = {
    "APPLICATION_STATE_UNKNOWN", "APPLICATION_STATE_HAS_RUNNING_ACTIVITIES",
    "APPLICATION_STATE_HAS_PAUSED_ACTIVITIES", "APPLICATION_STATE_HAS_STOPPED_ACTIVITIES",
    "APPLICATION_STATE_HAS_DESTROYED_ACTIVITIES",
};
static const char *const rail_mode_names[] = {
    "RAIL_MODE_NONE", "RAIL_MODE_RESPONSE", "RAIL_MODE_ANIMATION", "RAIL_MODE_IDLE",
    "RAIL_MODE_LOAD",
};
static const char *const delay_policy_names[] = {
    "FLEXIBLE_NO_SOONER", "FLEXIBLE_PREFER_EARLY", "PRECISE",
};
static const char *const thread_pool_task_priority_names[] = {
    "PRIORITY_UNSPECIFIED", "PRIORITY_BEST_EFFORT", "PRIORITY_USER_VISIBLE",
    "PRIORITY_USER_BLOCKING",
};
static const char *const execution_mode_names[] = {
    "EXECTUION_MODE_UNSPECIFIED", "EXECUTION_MODE_PARALLEL", "EXECUTION_MODE_SEQUENCED",
    "EXECUTION_MODE_SINGLE_THREAD", "EXECUTION_MODE_JOB",
};
static const char *const shutdown_behavior_names[] = {
    "SHUTDOWN_BEHAVIOR_UNSPECIFIED", "SHUTDOWN_BEHAVIOR_CONTINUE_ON_SHUTDOWN",
    "SHUTDOWN_BEHAVIOR_SKIP_ON_SHUTDOWN", "SHUTDOWN_BEHAVIOR_BLOCK_SHUTDOWN",
};
static const char *const task_type_names[] = {
    "TASK_TYPE_UNKNOWN", "TASK_TYPE_DOM_MANIPULATION", "TASK_TYPE_USER_INTERACTION",
    "TASK_TYPE_NETWORKING", "TASK_TYPE_NETWORKING_CONTROL", "TASK_TYPE_HISTORY_TRAVERSAL",
    "TASK_TYPE_EMBED", "TASK_TYPE_MEDIA_ELEMENT_EVENT", "TASK_TYPE_CANVAS_BLOB_SERIALIZATION",
    "TASK_TYPE_MICROTASK", "TASK_TYPE_JAVASCRIPT_TIMER_DELAYED_HIGH_NESTING",
    "TASK_TYPE_REMOTE_EVENT", "TASK_TYPE_WEB_SOCKET", "TASK_TYPE_POSTED_MESSAGE",
    "TASK_TYPE_UNSHIPPED_PORT_MESSAGE", "TASK_TYPE_FILE_READING", "TASK_TYPE_DATABASE_ACCESS",
    "TASK_TYPE_PRESENTATION", "TASK_TYPE_SENSOR", "TASK_TYPE_PERFORMANCE_TIMELINE",
    "TASK_TYPE_WEB_GL", "TASK_TYPE_IDLE_TASK", "TASK_TYPE_MISC_PLATFORM_API",
    "TASK_TYPE_INTERNAL_DEFAULT", "TASK_TYPE_INTERNAL_LOADING", NULL, "TASK_TYPE_INTERNAL_TEST",
    "TASK_TYPE_INTERNAL_WEB_CRYPTO", NULL, "TASK_TYPE_INTERNAL_MEDIA",
    "TASK_TYPE_INTERNAL_MEDIA_REALTIME", NULL, "TASK_TYPE_INTERNAL_USER_INTERACTION",
    "TASK_TYPE_INTERNAL_INSPECTOR", NULL, NULL, NULL, "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_V8",
    "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_COMPOSITOR", "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_DEFAULT",
    "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_INPUT", "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_IDLE", NULL,
    "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_CONTROL", "TASK_TYPE_INTERNAL_INTERSECTION_OBSERVER",
    "TASK_TYPE_COMPOSITOR_THREAD_TASK_QUEUE_DEFAULT", "TASK_TYPE_WORKER_THREAD_TASK_QUEUE_DEFAULT",
    "TASK_TYPE_WORKER_THREAD_TASK_QUEUE_V8", "TASK_TYPE_WORKER_THREAD_TASK_QUEUE_COMPOSITOR",
    "TASK_TYPE_COMPOSITOR_THREAD_TASK_QUEUE_INPUT",
    "TASK_TYPE_NETWORKING_WITH_URL_LOADER_ANNOTATION", "TASK_TYPE_WORKER_ANIMATION", NULL, NULL,
    NULL, "TASK_TYPE_INTERNAL_TRANSLATION", "TASK_TYPE_FONT_LOADING",
    "TASK_TYPE_APPLICATION_LIFECYCLE", "TASK_TYPE_BACKGROUND_FETCH", "TASK_TYPE_PERMISSION",
    "TASK_TYPE_SERVICE_WORKER_CLIENT_MESSAGE", "TASK_TYPE_INTERNAL_CONTENT_CAPTURE",
    "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_MEMORY_PURGE", "TASK_TYPE_INTERNAL_NAVIGATION_ASSOCIATED",
    "TASK_TYPE_INTERNAL_NAVIGATION_ASSOCIATED_UNFREEZABLE",
    "TASK_TYPE_INTERNAL_CONTINUE_SCRIPT_LOADING", "TASK_TYPE_WEB_LOCKS",
    "TASK_TYPE_WEB_SCHEDULING_POSTED_TASK", "TASK_TYPE_INTERNAL_FRAME_LIFE_CYCLE_CONTROL",
    "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_NON_WAKING", "TASK_TYPE_INTERNAL_FIND_IN_PAGE",
    "TASK_TYPE_INTERNAL_HIGH_PRIORITY_LOCAL_FRAME", "TASK_TYPE_JAVASCRIPT_TIMER_IMMEDIATE",
    "TASK_TYPE_JAVASCRIPT_TIMER_DELAYED_LOW_NESTING",
    "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_IPC_TRACKING", "TASK_TYPE_NETWORKING_UNFREEZABLE",
    "TASK_TYPE_WAKE_LOCK", "TASK_TYPE_INTERNAL_INPUT_BLOCKING", "TASK_TYPE_WEB_GPU",
    "TASK_TYPE_INTERNAL_POST_MESSAGE_FORWARDING", "TASK_TYPE_INTERNAL_NAVIGATION_CANCELLATION",
    "TASK_TYPE_LOW_PRIORITY_SCRIPT_EXECUTION", "TASK_TYPE_STORAGE",
    "TASK_TYPE_NETWORKING_UNFREEZABLE_RENDER_BLOCKING_LOADING",
    "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_V8_USER_VISIBLE", "TASK_TYPE_CLIPBOARD",
    "TASK_TYPE_MACHINE_LEARNING", "TASK_TYPE_MAIN_THREAD_TASK_QUEUE_V8_BEST_EFFORT",
    "TASK_TYPE_INTERNAL_AUTOFILL", "TASK_TYPE_BACK_FORWARD_CACHE_POSTED_MESSAGE",
};
static const char *const renderer_main_thread_task_execution_frame_type_names[] = {
    "FRAME_TYPE_UNSPECIFIED", "FRAME_TYPE_MAIN_FRAME", "FRAME_TYPE_SAME_ORIGIN_SUBFRAME",
    "FRAME_TYPE_CROSS_ORIGIN_SUBFRAME",
};
static const char *const event_type_names[] = {
    "EVENT_TYPE_UNSPECIFIED", "MOUSE_PRESSED", "MOUSE_RELEASED", "MOUSE_WHEEL", "KEY_PRESSED",
    "KEY_RELEASED", "TOUCH_PRESSED", "TOUCH_RELEASED", "TOUCH_MOVED", "GESTURE_SCROLL_BEGIN",
    "GESTURE_SCROLL_UPDATE", "GESTURE_SCROLL_END", "GESTURE_DOUBLE_TAP", "GESTURE_LONG_PRESS",
    "GESTURE_LONG_TAP", "GESTURE_SHOW_PRESS", "GESTURE_TAP", "GESTURE_TAP_CANCEL",
    "GESTURE_TAP_DOWN", "GESTURE_TAP_UNCONFIRMED", "GESTURE_TWO_FINGER_TAP",
    "FIRST_GESTURE_SCROLL_UPDATE", "MOUSE_DRAGGED", "GESTURE_PINCH_BEGIN", "GESTURE_PINCH_END",
    "GESTURE_PINCH_UPDATE", "INERTIAL_GESTURE_SCROLL_UPDATE", "MOUSE_MOVED_EVENT",
    "INERTIAL_GESTURE_SCROLL_END",
};
static const char *const sequence_manager_task_priority_names[] = {
    "UNKNOWN", "CONTROL_PRIORITY", "HIGHEST_PRIORITY", "VERY_HIGH_PRIORITY", "HIGH_PRIORITY",
    "NORMAL_PRIORITY", "LOW_PRIORITY", "BEST_EFFORT_PRIORITY", "HIGH_PRIORITY_CONTINUATION",
    "NORMAL_PRIORITY_CONTINUATION", "LOW_PRIORITY_CONTINUATION", "EXTREMELY_HIGH_PRIORITY",
    "MEDIUM_PRIORITY", "LOWEST_PRIORITY", "IDLE_PRIORITY", "THROTTLED_PRIORITY",
};
static const char *const queue_name_names[] = {
    "UNKNOWN_TQ", "DEFAULT_TQ", "TASK_ENVIRONMENT_DEFAULT_TQ", "TEST2_TQ", "TEST_TQ", "CONTROL_TQ",
    "SUBTHREAD_CONTROL_TQ", "SUBTHREAD_DEFAULT_TQ", "SUBTHREAD_INPUT_TQ", "UI_BEST_EFFORT_TQ",
    "UI_BOOTSTRAP_TQ", "UI_CONTROL_TQ", "UI_DEFAULT_TQ", "UI_NAVIGATION_NETWORK_RESPONSE_TQ",
    "UI_RUN_ALL_PENDING_TQ", "UI_SERVICE_WORKER_STORAGE_CONTROL_RESPONSE_TQ", "UI_THREAD_TQ",
    "UI_USER_BLOCKING_TQ", "UI_USER_INPUT_TQ", "UI_USER_VISIBLE_TQ", "IO_BEST_EFFORT_TQ",
    "IO_BOOTSTRAP_TQ", "IO_CONTROL_TQ", "IO_DEFAULT_TQ", "IO_NAVIGATION_NETWORK_RESPONSE_TQ",
    "IO_RUN_ALL_PENDING_TQ", "IO_SERVICE_WORKER_STORAGE_CONTROL_RESPONSE_TQ", "IO_THREAD_TQ",
    "IO_USER_BLOCKING_TQ", "IO_USER_INPUT_TQ", "IO_USER_VISIBLE_TQ", "COMPOSITOR_TQ", "DETACHED_TQ",
    "FRAME_DEFERRABLE_TQ", "FRAME_LOADING_CONTROL_TQ", "FRAME_LOADING_TQ", "FRAME_PAUSABLE_TQ",
    "FRAME_THROTTLEABLE_TQ", "FRAME_UNPAUSABLE_TQ", "IDLE_TQ", "INPUT_TQ",
    "IPC_TRACKING_FOR_CACHED_PAGES_TQ", "NON_WAKING_TQ", "OTHER_TQ", "V8_TQ", "WEB_SCHEDULING_TQ",
    "WORKER_IDLE_TQ", "WORKER_PAUSABLE_TQ", "WORKER_THREAD_INTERNAL_TQ", "WORKER_THROTTLEABLE_TQ",
    "WORKER_UNPAUSABLE_TQ", "WORKER_WEB_SCHEDULING_TQ", "UI_USER_BLOCKING_DEFERRABLE_TQ",
    "IO_USER_BLOCKING_DEFERRABLE_TQ", "UI_BEFORE_UNLOAD_BROWSER_RESPONSE_TQ",
    "IO_BEFORE_UNLOAD_BROWSER_RESPONSE_TQ", "V8_USER_VISIBLE_TQ", "V8_BEST_EFFORT_TQ",
    "NETWORK_SERVICE_THREAD_HIGH_TQ", "NETWORK_SERVICE_THREAD_DEFAULT_TQ", "UI_STARTUP_TQ",
    "IO_STARTUP_TQ", "NETWORK_SERVICE_THREAD_THROTTLED_TQ", "NETWORK_SERVICE_THREAD_IDLE_TQ",
    "NETWORK_SERVICE_THREAD_LOWEST_TQ", "NETWORK_SERVICE_THREAD_LOW_TQ",
    "NETWORK_SERVICE_THREAD_MEDIUM_TQ", "NETWORK_SERVICE_THREAD_HIGHEST_TQ",
};
static const char *const task_scope_type_names[] = {
    "TASK_SCOPE_UNKNOWN", "TASK_SCOPE_CALLBACK", "TASK_SCOPE_SCHEDULED_ACTION",
    "TASK_SCOPE_SCRIPT_EXECUTION", "TASK_SCOPE_POST_MESSAGE", "TASK_SCOPE_POP_STATE",
    "TASK_SCOPE_SCHEDULER_POST_TASK", "TASK_SCOPE_REQUEST_IDLE_CALLBACK",
    "TASK_SCOPE_XML_HTTP_REQUEST", "TASK_SCOPE_SOFT_NAVIGATION", "TASK_SCOPE_MISC_EVENT",
    "TASK_SCOPE_MICROTASK", "TASK_SCOPE_RESOURCE_TIMING", "TASK_SCOPE_SCRIPT_TOOL_EXECUTION",
};
static const char *const step_name_names[] = {
    "STEP_UNKNOWN", "STEP_DID_NOT_PRODUCE_FRAME", "STEP_GENERATE_COMPOSITOR_FRAME",
    "STEP_GENERATE_RENDER_PASS", "STEP_ISSUE_BEGIN_FRAME", "STEP_RECEIVE_COMPOSITOR_FRAME",
    "STEP_RECEIVE_BEGIN_FRAME", "STEP_RECEIVE_BEGIN_FRAME_DISCARD", "STEP_SEND_BEGIN_MAIN_FRAME",
    "STEP_SUBMIT_COMPOSITOR_FRAME", "STEP_SURFACE_AGGREGATION", "STEP_SEND_BUFFER_SWAP",
    "STEP_BUFFER_SWAP_POST_SUBMIT", "STEP_FINISH_BUFFER_SWAP", "STEP_SWAP_BUFFERS_ACK",
    "STEP_EXO_CONSTRUCT_COMPOSITOR_FRAME", "STEP_EXO_SUBMIT_COMPOSITOR_FRAME",
    "STEP_EXO_DISCARD_COMPOSITOR_FRAME", "STEP_BACKEND_SEND_BUFFER_SWAP",
    "STEP_BACKEND_SEND_BUFFER_POST_SUBMIT", "STEP_BACKEND_FINISH_BUFFER_SWAP", "STEP_DRAW_AND_SWAP",
    "STEP_DID_NOT_PRODUCE_COMPOSITOR_FRAME", "STEP_SEND_ON_BEGIN_FRAME_MOJO_MESSAGE",
    "STEP_SEND_ON_STANDALONE_BEGIN_FRAME_MOJO_MESSAGE",
    "STEP_SEND_SUBMIT_COMPOSITOR_FRAME_MOJO_MESSAGE",
};
static const char *const frame_skipped_reason_names[] = {
    "SKIPPED_REASON_UNKNOWN", "SKIPPED_REASON_RECOVER_LATENCY", "SKIPPED_REASON_NO_DAMAGE",
    "SKIPPED_REASON_WAITING_ON_MAIN", "SKIPPED_REASON_DRAW_THROTTLED",
};
static const char *const latency_info2_step_names[] = {
    "STEP_UNSPECIFIED", "STEP_HANDLE_INPUT_EVENT_MAIN_COMMIT", "STEP_MAIN_THREAD_SCROLL_UPDATE",
    "STEP_SEND_INPUT_EVENT_UI", "STEP_HANDLE_INPUT_EVENT_MAIN", "STEP_HANDLE_INPUT_EVENT_IMPL",
    "STEP_SWAP_BUFFERS", "STEP_DRAW_AND_SWAP", "STEP_DID_HANDLE_INPUT_AND_OVERSCROLL",
    "STEP_HANDLED_INPUT_EVENT_MAIN_OR_IMPL", "STEP_HANDLED_INPUT_EVENT_IMPL",
    "STEP_FINISHED_SWAP_BUFFERS", "STEP_TOUCH_EVENT_HANDLED", "STEP_GESTURE_EVENT_HANDLED",
    "STEP_RESAMPLE_SCROLL_EVENTS", "STEP_SEND_DISPATCH_EVENT_MOJO_MESSAGE",
};
static const char *const latency_info2_input_type_names[] = {
    "UNDEFINED_EVENT", "MOUSE_DOWN_EVENT", "MOUSE_UP_EVENT", "MOUSE_MOVE_EVENT",
    "MOUSE_ENTER_EVENT", "MOUSE_LEAVE_EVENT", "CONTEXT_MENU_EVENT", "MOUSE_WHEEL_EVENT",
    "RAW_KEY_DOWN_EVENT", "KEY_DOWN_EVENT", "KEY_UP_EVENT", "CHAR_EVENT",
    "GESTURE_SCROLL_BEGIN_EVENT", "GESTURE_SCROLL_END_EVENT", "GESTURE_SCROLL_UPDATE_EVENT",
    "GESTURE_FLING_START_EVENT", "GESTURE_FLING_CANCEL_EVENT", "GESTURE_PINCH_BEGIN_EVENT",
    "GESTURE_PINCH_END_EVENT", "GESTURE_PINCH_UPDATE_EVENT", "GESTURE_BEGIN_EVENT",
    "GESTURE_TAP_DOWN_EVENT", "GESTURE_SHOW_PRESS_EVENT", "GESTURE_TAP_EVENT",
    "GESTURE_TAP_CANCEL_EVENT", "GESTURE_SHORT_PRESS_EVENT", "GESTURE_LONG_PRESS_EVENT",
    "GESTURE_LONG_TAP_EVENT", "GESTURE_TWO_FINGER_TAP_EVENT", "GESTURE_TAP_UNCONFIRMED_EVENT",
    "GESTURE_DOUBLE_TAP_EVENT", "GESTURE_END_EVENT", "TOUCH_START_EVENT", "TOUCH_MOVE_EVENT",
    "TOUCH_END_EVENT", "TOUCH_CANCEL_EVENT", "TOUCH_SCROLL_STARTED_EVENT", "POINTER_DOWN_EVENT",
    "POINTER_UP_EVENT", "POINTER_MOVE_EVENT", "POINTER_RAW_UPDATE_EVENT", "POINTER_CANCEL_EVENT",
    "POINTER_CAUSED_UA_ACTION_EVENT",
};
static const char *const input_result_state_names[] = {
    "UNKNOWN", "CONSUMED", "NOT_CONSUMED", "NO_CONSUMER_EXISTS", "IGNORED", "SET_NON_BLOCKING",
    "SET_NON_BLOCKING_DUE_TO_FLING",
};
/* clang-format on */

static const pftrace_typed_field user_event[] = {
    {1, "action", .type = PFTRACE_TEXT},
    {2, "action_hash", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field keyed_service[] = {
    {1, "name", .type = PFTRACE_TEXT},
};
static const pftrace_typed_field legacy_ipc[] = {
    {1, "message_class", ENUM(message_class_names)},
    {2, "message_line", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field histogram_sample[] = {
    {1, "name_hash", .type = PFTRACE_UNSIGNED},
    {2, "name", .type = PFTRACE_TEXT},
    {3, "sample", .type = PFTRACE_SIGNED},
    {4, "name", .type = PFTRACE_HISTOGRAM_IID},
};
static const pftrace_typed_field component_info[] = {
    {1, "component_type", ENUM(latency_component_type_names)},
    {2, "time_us", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field latency_info[] = {
    {1, "trace_id", .type = PFTRACE_SIGNED},
    {2, "step", ENUM(latency_info_step_names)},
    {3, "frame_tree_node_id", .type = PFTRACE_SIGNED},
    {4, "component_info", MESSAGE(component_info), .is_repeated = true},
    {5, "is_coalesced", .type = PFTRACE_BOOL},
    {6, "gesture_scroll_id", .type = PFTRACE_SIGNED},
    {7, "touch_id", .type = PFTRACE_SIGNED},
    {8, "input_type", ENUM(input_type_names)},
};
static const pftrace_typed_field frame_reporter[] = {
    {1, "state", ENUM(frame_reporter_state_names)},
    {2, "reason", ENUM(frame_drop_reason_names)},
    {3, "frame_source", .type = PFTRACE_UNSIGNED},
    {4, "frame_sequence", .type = PFTRACE_UNSIGNED},
    {5, "affects_smoothness", .type = PFTRACE_BOOL},
    {6, "scroll_state", ENUM(scroll_state_names)},
    {7, "has_main_animation", .type = PFTRACE_BOOL},
    {8, "has_compositor_animation", .type = PFTRACE_BOOL},
    {9, "has_smooth_input_main", .type = PFTRACE_BOOL},
    {10, "has_missing_content", .type = PFTRACE_BOOL},
    {11, "layer_tree_host_id", .type = PFTRACE_UNSIGNED},
    {12, "has_high_latency", .type = PFTRACE_BOOL},
    {13, "frame_type", ENUM(frame_reporter_frame_type_names)},
    {14, "high_latency_contribution_stage", .type = PFTRACE_TEXT, .is_repeated = true},
    {15, "checkerboarded_needs_raster", .type = PFTRACE_BOOL},
    {16, "checkerboarded_needs_record", .type = PFTRACE_BOOL},
    {17, "surface_frame_trace_id", .type = PFTRACE_SIGNED},
    {18, "display_trace_id", .type = PFTRACE_SIGNED},
};
static const pftrace_typed_field message_pump[] = {
    {1, "sent_messages_in_queue", .type = PFTRACE_BOOL},
    {2, "io_handler_location", .type = PFTRACE_LOCATION_IID},
};
static const pftrace_typed_field mojo_event_info[] = {
    {1, "watcher_notify_interface_tag", .type = PFTRACE_TEXT},
    {2, "ipc_hash", .type = PFTRACE_UNSIGNED},
    {3, "mojo_interface_tag", .type = PFTRACE_TEXT},
    {5, "is_reply", .type = PFTRACE_BOOL},
    {6, "payload_size", .type = PFTRACE_UNSIGNED},
    {7, "data_num_bytes", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field application_state_info[] = {
    {1, "application_state", ENUM(application_state_names)},
};
static const pftrace_typed_field renderer_scheduler_state[] = {
    {1, "rail_mode", ENUM(rail_mode_names)},
    {2, "is_backgrounded", .type = PFTRACE_BOOL},
    {3, "is_hidden", .type = PFTRACE_BOOL},
};
static const pftrace_typed_field window_handle_event_info[] = {
    {1, "dpi", .type = PFTRACE_UNSIGNED},
    {2, "message_id", .type = PFTRACE_UNSIGNED},
    {3, "hwnd_ptr", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field content_settings_event_info[] = {
    {1, "number_of_exceptions", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field active_processes[] = {
    {1, "pid", .type = PFTRACE_SIGNED, .is_repeated = true},
};
static const pftrace_typed_field task_annotator[] = {
    {1, "ipc_hash", .type = PFTRACE_UNSIGNED},
    {2, "task_delay_us", .type = PFTRACE_UNSIGNED},
    {3, "delay_policy", ENUM(delay_policy_names)},
};
static const pftrace_typed_field raster_task[] = {
    {1, "source_frame_number", .type = PFTRACE_SIGNED},
};
static const pftrace_typed_field message_pump_for_ui[] = {
    {1, "message_id", .type = PFTRACE_UNSIGNED},
    {2, "wait_for_object_result", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field hashed_performance_mark[] = {
    {1, "site_hash", .type = PFTRACE_UNSIGNED},
    {2, "site", .type = PFTRACE_TEXT},
    {3, "mark_hash", .type = PFTRACE_UNSIGNED},
    {4, "mark", .type = PFTRACE_TEXT},
    {5, "execution_context_id", .type = PFTRACE_UNSIGNED},
    {6, "sequence_number", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field thread_pool_task[] = {
    {1, "task_priority", ENUM(thread_pool_task_priority_names)},
    {2, "execution_mode", ENUM(execution_mode_names)},
    {3, "sequence_token", .type = PFTRACE_SIGNED},
    {4, "shutdown_behavior", ENUM(shutdown_behavior_names)},
};
static const pftrace_typed_field renderer_main_thread_task_execution[] = {
    {1, "task_type", ENUM(task_type_names)},
    {2, "frame_visible", .type = PFTRACE_BOOL},
    {3, "page_visible", .type = PFTRACE_BOOL},
    {4, "frame_type", ENUM(renderer_main_thread_task_execution_frame_type_names)},
    {5, "is_ad_frame", .type = PFTRACE_BOOL},
};
static const pftrace_typed_field event_latency[] = {
    {1, "event_type", ENUM(event_type_names)},
    {2, "has_high_latency", .type = PFTRACE_BOOL},
    {3, "high_latency_stage", .type = PFTRACE_TEXT, .is_repeated = true},
    {4, "event_latency_id", .type = PFTRACE_SIGNED},
    {5, "is_janky_scrolled_frame", .type = PFTRACE_BOOL},
    {6, "vsync_interval_ms", .type = PFTRACE_DOUBLE},
    {7, "surface_frame_trace_id", .type = PFTRACE_SIGNED},
    {8, "display_trace_id", .type = PFTRACE_SIGNED},
    {9, "is_janky_scrolled_frame_v3", .type = PFTRACE_BOOL},
    {11, "scroll_begin_arrival_us", .type = PFTRACE_SIGNED},
};
static const pftrace_typed_field sequence_manager_task[] = {
    {1, "priority", ENUM(sequence_manager_task_priority_names)},
    {2, "queue_name", ENUM(queue_name_names)},
};
static const pftrace_typed_field blink_task_scope[] = {
    {1, "type", ENUM(task_scope_type_names)},
    {2, "scope_task_id", .type = PFTRACE_SIGNED},
    {3, "running_task_id_to_be_restored", .type = PFTRACE_SIGNED},
};
static const pftrace_typed_field frame_sink_id[] = {
    {1, "frame_sink_client_id", .type = PFTRACE_UNSIGNED},
    {2, "frame_sink_id", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field unguessable_token[] = {
    {1, "low_token", .type = PFTRACE_UNSIGNED},
    {2, "high_token", .type = PFTRACE_UNSIGNED},
};
static const pftrace_typed_field local_surface_id[] = {
    {1, "parent_sequence_number", .type = PFTRACE_UNSIGNED},
    {2, "child_sequence_number", .type = PFTRACE_UNSIGNED},
    {3, "unguessable_token", MESSAGE(unguessable_token)},
};
static const pftrace_typed_field graphics_pipeline[] = {
    {1, "step", ENUM(step_name_names)},
    {2, "frame_sink_id", MESSAGE(frame_sink_id)},
    {3, "display_trace_id", .type = PFTRACE_SIGNED},
    {4, "local_surface_id", MESSAGE(local_surface_id)},
    {5, "frame_sequence", .type = PFTRACE_SIGNED},
    {6, "frame_skipped_reason", ENUM(frame_skipped_reason_names)},
    {7, "backend_frame_id", .type = PFTRACE_SIGNED},
    {8, "aggregated_surface_frame_trace_ids", .type = PFTRACE_SIGNED, .is_repeated = true},
    {9, "latency_ids", .type = PFTRACE_SIGNED, .is_repeated = true},
    {10, "surface_frame_trace_id", .type = PFTRACE_SIGNED},
};
static const pftrace_typed_field page_load[] = {
    {1, "navigation_id", .type = PFTRACE_SIGNED},
    {2, "url", .type = PFTRACE_TEXT},
};
static const pftrace_typed_field latency_info2[] = {
    {1, "trace_id", .type = PFTRACE_SIGNED},
    {2, "step", ENUM(latency_info2_step_names)},
    {3, "frame_tree_node_id", .type = PFTRACE_SIGNED},
    {4, "component_info", MESSAGE(component_info), .is_repeated = true},
    {5, "is_coalesced", .type = PFTRACE_BOOL},
    {6, "gesture_scroll_id", .type = PFTRACE_SIGNED},
    {7, "touch_id", .type = PFTRACE_SIGNED},
    {8, "input_type", ENUM(latency_info2_input_type_names)},
    {9, "input_result_state", ENUM(input_result_state_names)},
    {10, "coalesced_trace_ids", .type = PFTRACE_SIGNED, .is_repeated = true},
};
static const pftrace_typed_field current_task[] = {
    {1, "event_offset_from_task_start_time_us", .type = PFTRACE_UNSIGNED},
    {2, "task_start_time_us", .type = PFTRACE_UNSIGNED},
    {3, "task_queueing_time_us", .type = PFTRACE_UNSIGNED},
    {4, "task_queued_time_us", .type = PFTRACE_UNSIGNED},
};

static const pftrace_typed_field event_fields[] = {
    {25, "chrome_user_event", MESSAGE(user_event)},
    {26, "chrome_keyed_service", MESSAGE(keyed_service)},
    {27, "chrome_legacy_ipc", MESSAGE(legacy_ipc)},
    {28, "chrome_histogram_sample", MESSAGE(histogram_sample)},
    {29, "chrome_latency_info", MESSAGE(latency_info)},
    {32, "chrome_frame_reporter", MESSAGE(frame_reporter)},
    {35, "chrome_message_pump", MESSAGE(message_pump)},
    {38, "chrome_mojo_event_info", MESSAGE(mojo_event_info)},
    {39, "chrome_application_state_info", MESSAGE(application_state_info)},
    {40, "chrome_renderer_scheduler_state", MESSAGE(renderer_scheduler_state)},
    {41, "chrome_window_handle_event_info", MESSAGE(window_handle_event_info)},
    {43, "chrome_content_settings_event_info", MESSAGE(content_settings_event_info)},
    {49, "chrome_active_processes", MESSAGE(active_processes)},
    {1002, "chrome_task_annotator", MESSAGE(task_annotator)},
    {1006, "chrome_raster_task", MESSAGE(raster_task)},
    {1007, "chrome_message_pump_for_ui", MESSAGE(message_pump_for_ui)},
    {1011, "chrome_hashed_performance_mark", MESSAGE(hashed_performance_mark)},
    {1029, "thread_pool_task", MESSAGE(thread_pool_task)},
    {1031, "renderer_main_thread_task_execution", MESSAGE(renderer_main_thread_task_execution)},
    {1032, "event_latency", MESSAGE(event_latency)},
    {1040, "sequence_manager_task", MESSAGE(sequence_manager_task)},
    {1043, "blink_task_scope", MESSAGE(blink_task_scope)},
    {1052, "chrome_graphics_pipeline", MESSAGE(graphics_pipeline)},
    {1056, "page_load", MESSAGE(page_load)},
    {1068, "chrome_latency_info", MESSAGE(latency_info2)},
    {1071, "current_task", MESSAGE(current_task)},
    {1075, "frame_reporter", MESSAGE(frame_reporter)},
};

const pftrace_typed_field pftrace_chrome_event = {MESSAGE(event_fields)};
