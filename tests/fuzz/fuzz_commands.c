// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a host sends to gatord: greeting lines, then commands with settings and documents. */
#include <unistd.h>

#include "protocol/settings.h"
#include "protocol/wire.h"
#include "tests/fuzz/fuzz.h"
#include "xml/documents.h"

static void take_settings(const void *text, size_t size, struct gator_error *error)
{
	struct gator_settings settings = { 0 };
	struct gator_settings heir = { 0 };

	if (!gator_settings_parse(&settings, text, size, error) &&
	    !gator_settings_inherit(&heir, &settings, error))
		gator_settings_check(&heir, error);
	gator_settings_clear(&heir);
	gator_settings_clear(&settings);
}

static void take_document(const void *text, size_t size, struct gator_error *error)
{
	struct gator_selection selection = { 0 };
	struct gator_session session = { 0 };
	struct gator_buffer rebuilt = { 0 };
	int kind = gator_document_kind(text, size, error);

	if (kind == GATOR_DOCUMENT_SESSION && !gator_session_parse(&session, text, size, error))
		gator_session_build(&session, &rebuilt);
	if (kind == GATOR_DOCUMENT_CONFIGURATION &&
	    !gator_configuration_parse(&selection, text, size, error))
		gator_configuration_build(&selection, &rebuilt);
	gator_buffer_clear(&rebuilt);
	gator_session_clear(&session);
	gator_selection_clear(&selection);
}

static void take_command(const struct gator_message *message, struct gator_error *error)
{
	g_autofree void *body = memcpy(malloc(message->size), message->body, message->size);

	if (message->code == GATOR_COMMAND_REQUEST)
		gator_request_parse(body, message->size, error);
	else if (message->code == GATOR_COMMAND_DELIVER)
		take_document(body, message->size, error);
	else if (message->code == GATOR_COMMAND_SETTINGS)
		take_settings(body, message->size, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = fuzz_open(data, size);
	struct gator_message message;
	char line[GATOR_LINE_MAX];
	struct gator_error error;
	struct gator_link link;
	bool greeted = false;
	int result = gator_link_init(&link, fd, fd, GATOR_COMMAND_MAX, &error);

	while (!result && gator_link_receive(&link, &error) > 0) {
		while (!greeted && gator_link_line(&link, line)) {
			assert(gator_features_parse(line) <= GATOR_FEATURES_ALL);
			greeted = !strcmp(line, "STREAMLINE");
		}
		while (greeted && (result = gator_link_next(&link, &message, &error)) > 0)
			take_command(&message, &error);
	}
	gator_link_uninit(&link);
	close(fd);
	return 0;
}

#define SEED(code, body) seed_command(code, body, sizeof(body) - 1)

static void seed_command(uint8_t code, const char *body, size_t size)
{
	g_autoptr(GByteArray) seed = g_byte_array_new();

	FUZZ_ADD_TEXT(seed, "VERSION 680\nEXTENSIONS 2 session compact\nSTREAMLINE\n");
	fuzz_add_fixed(seed, code, 1);
	fuzz_add_fixed(seed, size, 4);
	fuzz_add(seed, body, size);
	fuzz_add_fixed(seed, GATOR_COMMAND_PING, GATOR_HEADER_SIZE);
	fuzz_seed(seed);
}

void fuzz_make_seeds(void)
{
	SEED(GATOR_COMMAND_REQUEST, "<?xml version='1.0'?><request type='counters'/>");
	SEED(GATOR_COMMAND_DELIVER,
	     "<session version='1' buffer_mode='streaming' sample_rate='normal' duration='5' "
	     "call_stack_unwinding='yes' live_rate='100' capture_command='ls' capture_user='me' "
	     "capture_working_dir='/' stop_gator='no'><image path='/bin/ls'/></session>");
	SEED(GATOR_COMMAND_DELIVER,
	     "<configurations revision='3'><configuration counter='ARMv8_Cortex_A53_cnt0' "
	     "event='0x08' count='1000' cores='2'/></configurations>");
	SEED(GATOR_COMMAND_SETTINGS, "rate=10000\0pids=1,2\0counters=cycles\0duration=1.5\0"
				     "unwind=auto\0source=perf\0system-wide=no\0mmap-pages=64\0");
	SEED(GATOR_COMMAND_SETTINGS, "argument=ls\0argument=-l\0folder=/\0user=me\0ring=10\0"
				     "trigger=slow\0after=2\0live=0.1\0");
}
