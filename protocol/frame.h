/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The numbers of protocol 680's frames. Freestanding. */
#ifndef GATOR_PROTOCOL_FRAME_H
#define GATOR_PROTOCOL_FRAME_H

#define GATOR_PROTOCOL_VERSION 680

/* No frame that we write is larger, with its response code and length included. */
#define GATOR_FRAME_MAX 131072

enum gator_frame_type {
	GATOR_FRAME_SUMMARY = 1,
	GATOR_FRAME_BACKTRACE = 2,
	GATOR_FRAME_NAME = 3,
	GATOR_FRAME_COUNTER = 4,
	GATOR_FRAME_BLOCK_COUNTER = 5,
	GATOR_FRAME_ANNOTATE = 6,
	GATOR_FRAME_SCHED = 7,
	GATOR_FRAME_IDLE = 9,
	GATOR_FRAME_EXTERNAL = 10,
	GATOR_FRAME_PROC = 11,
	GATOR_FRAME_PERF_DATA = 12,
	GATOR_FRAME_ACTIVITY = 13,
	GATOR_FRAME_PERF_AUX = 14,
	GATOR_FRAME_PERF_SYNC = 15,
};

/* The codes that lead the messages of some frame types. */
enum gator_message_code {
	GATOR_CODE_SUMMARY = 1,
	GATOR_CODE_CORE_NAME = 3,
	GATOR_CODE_COOKIE_NAME = 1,
	GATOR_CODE_THREAD_NAME = 2,
	GATOR_CODE_SCHED_SWITCH = 1,
	GATOR_CODE_SCHED_EXIT = 2,
	GATOR_CODE_PROC_THREAD = 5,
	GATOR_CODE_ACTIVITY_LINK = 1,
	GATOR_CODE_ACTIVITY_SWITCH = 2,
	GATOR_CODE_ACTIVITY_EXIT = 3,
};

/* Opens the Summary, and reveals a link that translates newlines. */
#define GATOR_SUMMARY_CHECK "1\n2\r\n3\r4\n\r5"

enum gator_cookie {
	GATOR_COOKIE_UNKNOWN = -1, /* with offset 0 as a stack's last entry: the stack is cut */
	GATOR_COOKIE_KERNEL = 0,
	GATOR_COOKIE_END = 1,
	GATOR_COOKIE_FIRST = 2,
};

/* Keys with a meaning of their own in Block counter frames. */
enum gator_block_key {
	GATOR_BLOCK_TIME = 0,
	GATOR_BLOCK_PROCESS = 1,
	GATOR_BLOCK_CORE = 2,
};

/* Summary attributes that our sources add. docs/architecture.md gives their values. */
#define GATOR_ATTRIBUTE_SOURCE "gator.source"
#define GATOR_ATTRIBUTE_RATE "gator.rate"
#define GATOR_ATTRIBUTE_TRIGGER "gator.trigger"
#define GATOR_ATTRIBUTE_SCOPE "gator.scope"
#define GATOR_ATTRIBUTE_KERNEL "gator.kernel"
#define GATOR_ATTRIBUTE_LINK_REGISTER "gator.link_register"
#define GATOR_ATTRIBUTE_UNWIND "gator.unwind"
#define GATOR_UNWIND_NAME_TABLES "tables"
#define GATOR_UNWIND_NAME_CHECKED "checked"
#define GATOR_ATTRIBUTE_KEY "gator.key."     /* followed by the key in decimal */
#define GATOR_ATTRIBUTE_EVENT "gator.event." /* likewise */

#endif
