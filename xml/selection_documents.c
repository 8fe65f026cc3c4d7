// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The two documents that hold a selection: configuration and captured. */
#include "xml/builtin.h"
#include "xml/documents.h"
#include "xml/tree.h"

#define PROTOCOL 680

static void write_settings(xmlNode *node, const struct gator_counter *counter)
{
	if (counter->event >= 0)
		gator_xml_set_hex(node, "event", counter->event);
	if (counter->count)
		gator_xml_set_decimal(node, "count", counter->count);
	if (counter->cores)
		gator_xml_set_decimal(node, "cores", counter->cores);
	gator_xml_set(node, "tracepoint", counter->tracepoint);
}

/* Arm's tools write -1 for a number that is not given. */
static uint64_t read_optional(struct gator_xml_reader *reader, const xmlNode *node,
			      const char *name, uint64_t most)
{
	if (!strcmp(gator_xml_get(node, name), "-1"))
		return 0;
	return gator_xml_number(reader, node, name, 10, most, 0);
}

static struct gator_counter *read_counter(struct gator_xml_reader *reader, const xmlNode *node,
					  const char *name, struct gator_selection *selection)
{
	struct gator_counter *counter;

	if (selection->count == GATOR_SELECTION_MAX) {
		gator_xml_fail(reader, node, "more than %d counters", GATOR_SELECTION_MAX);
		return NULL;
	}
	counter = gator_selection_add(selection, name, gator_xml_event(reader, node));
	if (!counter) {
		gator_xml_no_memory(reader);
		return NULL;
	}
	counter->count = read_optional(reader, node, "count", INT64_MAX);
	counter->cores = read_optional(reader, node, "cores", INT32_MAX);
	gator_xml_word(reader, node, "tracepoint", counter->tracepoint,
		       sizeof(counter->tracepoint));
	return counter;
}

int gator_configuration_build(const struct gator_selection *selection, struct gator_buffer *out)
{
	xmlNode *root = gator_xml_start("configurations");

	gator_xml_set(root, "revision", "3");
	for (size_t i = 0; i < selection->count; i++) {
		const struct gator_counter *counter = &selection->counters[i];
		xmlNode *node = gator_xml_add(root, "configuration");

		gator_xml_set(node, "counter", counter->name);
		write_settings(node, counter);
		gator_xml_set_flag(node, "optional", counter->optional);
	}
	return gator_xml_finish(root, out);
}

int gator_configuration_parse(struct gator_selection *selection, const void *text, size_t size,
			      struct gator_error *error)
{
	struct gator_xml_reader reader = { .error = error };
	xmlNode *root = gator_xml_parse(text, size, "configurations", error);
	struct gator_selection parsed = { 0 };
	xmlNode *node;

	if (!root)
		return -EINVAL;
	gator_xml_for_each(node, root, "configuration") {
		struct gator_counter *counter;
		char name[GATOR_NAME_SIZE];

		gator_xml_require(&reader, node, "counter", name, sizeof(name));
		if (gator_selection_find(&parsed, name))
			gator_xml_fail(&reader, node, "the counter %s is given twice", name);
		counter = read_counter(&reader, node, name, &parsed);
		if (!counter || reader.status)
			break;
		counter->optional = gator_xml_flag(&reader, node, "optional", false);
	}
	gator_xml_free(root);
	if (reader.status) {
		gator_selection_clear(&parsed);
		return reader.status;
	}
	gator_selection_clear(selection);
	*selection = parsed;
	return 0;
}

static xmlNode *add_key(xmlNode *counters, uint32_t key, const char *name)
{
	xmlNode *node = gator_xml_add(counters, "counter");

	gator_xml_set_hex(node, "key", key);
	gator_xml_set(node, "type", name);
	return node;
}

int gator_captured_build(const struct gator_captured *captured, struct gator_buffer *out)
{
	xmlNode *root = gator_xml_start("captured");
	xmlNode *target = gator_xml_add(root, "target");
	xmlNode *counters = gator_xml_add(root, "counters");

	gator_xml_set(root, "version", "1");
	gator_xml_set_decimal(root, "protocol", PROTOCOL);
	gator_xml_set(root, "type", "Gator");
	gator_xml_set(root, "backtrace_processing", captured->unwind ? "gator" : "none");
	if (captured->created)
		gator_xml_set_decimal(root, "created", captured->created);

	gator_xml_set(target, "name", *captured->target ? captured->target : "unknown");
	gator_xml_set_decimal(target, "sample_rate", captured->rate);
	gator_xml_set_decimal(target, "cores", captured->cores);
	gator_xml_set_hex(target, "cpuid", captured->cpuid);
	gator_xml_set_flag(target, "supports_live", captured->live);
	gator_xml_set_flag(target, "local_capture", captured->local);

	for (size_t i = 0; i < captured->selection.count; i++) {
		const struct gator_counter *counter = &captured->selection.counters[i];
		xmlNode *node;

		if (!counter->key || gator_is_account(counter->name))
			continue;
		node = add_key(counters, counter->key, counter->name);
		write_settings(node, counter);
		gator_xml_set_flag(node, "estimated", counter->estimated);
	}
	for (size_t i = 0; i < GATOR_ACCOUNTS; i++)
		add_key(counters, GATOR_ACCOUNT_KEY(i), gator_account_names[i]);
	return gator_xml_finish(root, out);
}

static void read_target(struct gator_xml_reader *reader, const xmlNode *node,
			struct gator_captured *captured)
{
	snprintf(captured->target, sizeof(captured->target), "%s", gator_xml_get(node, "name"));
	captured->rate = gator_xml_number(reader, node, "sample_rate", 10, UINT32_MAX, 0);
	captured->cores = gator_xml_number(reader, node, "cores", 10, UINT32_MAX, 0);
	captured->cpuid =
		gator_xml_number(reader, node, "cpuid", 16, UINT32_MAX, GATOR_CPUID_UNKNOWN);
	captured->live = gator_xml_flag(reader, node, "supports_live", false);
	captured->local = gator_xml_flag(reader, node, "local_capture", false);
}

static void read_keys(struct gator_xml_reader *reader, const xmlNode *counters,
		      struct gator_selection *selection)
{
	xmlNode *node;

	gator_xml_for_each(node, counters, "counter") {
		struct gator_counter *counter;
		char name[GATOR_NAME_SIZE];

		/* The constants of later releases have no type. */
		if (!gator_xml_word(reader, node, "type", name, sizeof(name)) &&
		    !gator_xml_word(reader, node, "counter", name, sizeof(name)))
			continue;
		counter = read_counter(reader, node, name, selection);
		if (!counter)
			return;
		counter->key = gator_xml_number(reader, node, "key", 16, UINT32_MAX, 0);
		counter->estimated = gator_xml_flag(reader, node, "estimated", false);
	}
}

int gator_captured_parse(struct gator_captured *captured, const void *text, size_t size,
			 struct gator_error *error)
{
	struct gator_xml_reader reader = { .error = error };
	xmlNode *root = gator_xml_parse(text, size, "captured", error);
	xmlNode *node;

	*captured = (struct gator_captured){ .cpuid = GATOR_CPUID_UNKNOWN };
	if (!root)
		return -EINVAL;
	captured->protocol = gator_xml_number(&reader, root, "protocol", 10, UINT32_MAX, 0);
	captured->created = gator_xml_number(&reader, root, "created", 10, UINT64_MAX, 0);
	captured->perf = !strcasecmp(gator_xml_get(root, "type"), "Perf");
	captured->unwind = strcasecmp(gator_xml_get(root, "backtrace_processing"), "none") != 0;
	gator_xml_for_each(node, root, "target")
		read_target(&reader, node, captured);
	gator_xml_for_each(node, root, "counters")
		read_keys(&reader, node, &captured->selection);
	gator_xml_free(root);
	return reader.status;
}

int gator_captured_stamp(const void *text, size_t size, uint64_t created, struct gator_buffer *out,
			 struct gator_error *error)
{
	xmlNode *root = gator_xml_parse(text, size, "captured", error);

	if (!root)
		return -EINVAL;
	if (!*gator_xml_get(root, "created"))
		gator_xml_set_decimal(root, "created", created);
	if (gator_xml_finish(root, out))
		return gator_fail(error, -ENOMEM, "out of memory writing captured.xml");
	return 0;
}
